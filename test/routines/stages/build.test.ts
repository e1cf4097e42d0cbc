import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../support/index.ts";
import { pendingOf, quick, stagesBed, stagesWorld, usualRules, writes } from "./script.ts";

const REFUSE = { verdict: "refuse", findings: ["src/S1.js:1 loses old notes"] };

test("a feature of three waves survives a kill in each stage, and pays for nothing finished twice", async () => {
  const rules = usualRules([
    { id: "S1", stakes: "data" },
    { id: "S2" },
    { id: "S3", wave: 2, depends_on: ["S1", "S2"], done: ["test -f src/S1.js -a -f src/S2.js -a -f src/S3.js"] },
    { id: "S4", wave: 3, epic: "E2", depends_on: ["S3"] },
  ]);
  const killedAt = [/^what\//, /^how\//, /^plan\//, /S3\/work/, /^watch\//];
  const w = await stagesWorld(
    [
      ...killedAt.map((step) => ({ step, times: 1, hold: "never" })),
      { step: /S1\/work/, write: { "src/S1.js": "// S1\n" }, hold: "S1" },
      ...rules,
    ],
    {
      github: true,
      files: { ".sereno/stages/build/stage.yml": "reviewer_by_stakes: {data: {model: large, effort: max}}\n" },
    },
  );
  const { id } = await w.work("new", "priority", "--scope", "feature");
  async function killIn(step, args, meanwhile = async () => {}) {
    const child = w.sereno(...args);
    await meanwhile();
    await until(() => w.steps().some((name) => step.test(name)));
    child.kill("SIGKILL");
    await child;
    await until(async () => (await w.work("status")).stages.some(({ status }) => status === "interrupted"));
  }

  await killIn(killedAt[0], ["work", "auto"]);
  await w.work("auto");
  await killIn(killedAt[1], ["approve", id]);
  await killIn(killedAt[2], ["tick"]);
  const planned = await w.work("auto");
  expect(planned.report.data.branchModel).toBe(`a single branch, epic/${id}, because S4 (E2) depends on S3 (E1)`);
  // S2 passes its checks while S1 is still at work.
  await killIn(killedAt[3], ["approve", id], async () => {
    await until(async () =>
      (await w.work("status")).checks.some(({ command, exitCode }) => command.includes("S2") && exitCode === 0),
    );
    w.agent.release("S1");
  });
  const built = await w.work("auto");
  const { effect } = w.pendingOf(built);
  expect(effect).toMatchObject({ kind: "open-pr", branch: `epic/${id}` });
  expect(await w.branches()).toEqual([]);
  expect(built.checks.filter(({ commit, exitCode }) => commit === effect.commit && exitCode === 0)).toHaveLength(5);
  await killIn(killedAt[4], ["approve", id]);
  expect((await w.agree(await w.work("auto"))).status).toBe("done");

  const steps = w.steps();
  const twice = steps.filter((step, index) => steps.indexOf(step) < index);
  expect(twice).toEqual(killedAt.map((step) => expect.stringMatching(step)));
  expect(steps).toHaveLength(4 + 4 * 2 + 5);
  expect(w.remote.pulls).toHaveLength(1);
  await w.git("fetch", w.remote.gitDir, effect.branch);
  const log = async (flag) => (await w.git("log", "--format=%s", "--reverse", flag, "main..FETCH_HEAD")).split("\n");
  expect(await log("--first-parent")).toEqual(
    ["S1", "S2", "S3", "S4"].map((story) => `Merge story ${story}: Add ${story}`),
  );
  expect((await log("--no-merges")).sort()).toEqual(["Add S1", "Add S2", "Add S3", "Add S4"]);

  const replay = (await w.json("replay", id)).map(({ text }) => text).join("\n");
  expect(replay).toContain("S1 was approved by its reviewer (large, max effort)");
  expect(replay).toContain("S2 was approved by its reviewer (middle, high effort)");
  const reviews = w.agent.calls().filter(({ part }) => part === "reviewer");
  expect(reviews.map(({ role }) => role)).toEqual(Array(4).fill("read-only"));
  const [, checked, merged] = /checks passed on (\w+), before the merge.* No check has run on the merge, (\w+)/.exec(
    reviews[1].prompt,
  );
  const ranOn = (commit) => built.checks.some((check) => check.commit.startsWith(commit));
  expect([ranOn(checked), ranOn(merged)]).toEqual([true, false]);
});

test("a merge conflict and a refusal each end in a fix, a moved base is caught up with, and a taken branch is asked about", async () => {
  const both = { paths: ["src/**"] };
  const w = await stagesWorld(
    [
      { step: /S1\/review/, part: "reviewer", times: 1, answer: REFUSE },
      { step: /S1\/fix/, when: "loses old notes", write: { "src/S1.js": "// mended\n" } },
      { step: /resolve/, write: { "src/shared.js": "both\n" } },
      { part: "worker", when: /Story (S\d):/, write: { "src/$1.js": "// $1\n", "src/shared.js": "$1\n" } },
      ...usualRules([
        { id: "S1", ...both },
        { id: "S2", ...both },
      ]),
    ],
    { files: quick() },
  );
  let run = await w.start("priority", "quick", "--parallel", "1");
  const { branch } = w.pendingOf(run).effect;
  const base = await w.commit({ "src/shared.js": "the owner's\n" });
  run = await w.json("approve", run.id);
  expect(run.proposals.slice(-2).map(({ status }) => status)).toEqual(["stale", "pending"]);
  await w.git("branch", branch);
  run = await w.json("approve", run.id);
  expect(w.pendingOf(run).description).toContain(
    `${branch} was approved, but could not be made. A branch named ${branch} already exists`,
  );
  await w.git("branch", "--delete", branch);
  expect((await w.agree(await w.json("answer", run.id, "again"))).status).toBe("done");

  expect(await w.git("show", `${branch}:src/S1.js`, `${branch}:src/shared.js`)).toBe("// mended\nboth");
  expect((await w.git("log", "--no-merges", "--format=%s", `main..${branch}`)).split("\n").sort()).toEqual([
    "Add S1",
    "Add S2",
  ]);
  expect(await w.git("merge-base", "main", branch)).toBe(base);
  const [repo] = readdirSync(join(w.home, "state/repos"));
  const stories = await w.git(
    "--git-dir",
    join(w.home, "state/repos", repo, "clone.git"),
    "branch",
    "--format=%(refname:short) %(subject)",
  );
  expect(stories).toBe(`story/${run.id}-S1 Add S1\nstory/${run.id}-S2 Add S2`);

  // With --parallel 1, S2 begins only once S1 has passed its checks.
  const replay = (await w.json("replay", run.id)).map(({ text }) => text).join("\n");
  expect(replay.indexOf("wave-1/S2/")).toBeGreaterThan(replay.indexOf("test -f src/S1.js exit 0"));
});

test("a refusal and a conflict that the agents cannot settle each end in a clear question", async () => {
  const bed = await stagesBed(
    [
      { step: /S1\/review/, part: "reviewer", answer: REFUSE },
      { when: "keep both lines", write: { "shared.txt": "both\n" } },
      { step: /fix|resolve/, part: "worker" },
      { part: "worker", when: /Story (S\d):/, write: { "src/$1.js": "// $1\n", "shared.txt": "$1\n" } },
      ...usualRules([{ id: "S1" }, { id: "S2" }]),
    ],
    { files: quick() },
  );
  let run = await bed.start("quick");
  expect(pendingOf(run).description).toMatch(
    /^Story S1 \(Add S1\) is stuck. The reviewer refused it:\n- src\/S1.js:1 loses old notes\n.*"accept"/,
  );
  run = await bed.reply(run, { answer: "accept" });
  expect(pendingOf(run).description).toMatch(/^Story S2 .* conflicts.*shared.txt/s);
  expect(pendingOf(run).description).not.toContain("accept");
  run = await bed.reply(run, { answer: "keep both lines" });
  expect(bed.agent.calls().at(-1)).toMatchObject({
    part: "reviewer",
    prompt: expect.stringContaining("keep both lines"),
  });
  expect(pendingOf(run).risk.slice(0, -1)).toEqual([
    expect.stringContaining("S1 was accepted over its reviewer's refusal"),
    "An undeclared path changed: shared.txt",
  ]);
  run = await bed.reply(run, "approve");
  expect(pendingOf(run).needsPerson).toContain("refused");
  expect((await bed.agree(run)).diff).toMatch(/b\/shared.txt\n@@.*\n\+both\n/);
});

test("independent epics get a branch each, an epic that fails as a whole is mended, and revise reaches the code", async () => {
  const bed = await stagesBed(
    [
      { part: "worker", when: "hmm" },
      { part: "worker", when: "Make the stories work together", write: { "src/glue.js": "" } },
      { part: "worker", when: /"Epic E2".*rename it/s, write: { "src/S3.js": "// renamed\n" } },
      { part: "reviewer", step: /S3/, answer: { findings: ["src/S3.js:1 is thin"] } },
      ...usualRules([
        { id: "S1", done: ["test ! -f src/S2.js -o -f src/glue.js"] },
        { id: "S2" },
        { id: "S3", epic: "E2" },
      ]),
    ],
    { files: quick() },
  );
  const run = await bed.start("quick");
  appendFileSync(join(pendingOf(run).effect.folder, "handoff.md"), "A line of the owner's.\n");
  const unheeded = await bed.reply(run, { revise: "hmm" });
  expect(bed.agent.calls().at(-1).prompt).toMatch(/hmm.*A line of the owner's/s);
  expect(pendingOf(unheeded).risk[0]).toContain("Your note changed nothing");

  const first = await bed.reply(unheeded, "approve");
  expect(first.diff.match(/(?<=^diff --git a\/)\S+/gm)).toEqual(["src/S1.js", "src/S2.js", "src/glue.js"]);
  const second = await bed.reply(first, "approve");
  const risks = JSON.stringify(pendingOf(second).risk);
  expect(risks).toContain("S3: src/S3.js:1 is thin");
  expect(risks).not.toContain("glue.js");
  // The branch goes back to Build, whose gate signs the new work before it is proposed.
  const revised = await bed.reply(second, { revise: "rename it" });
  expect(revised.proposals.slice(-3).map(({ effect, status }) => `${effect.kind} ${status}`)).toEqual([
    "create-branch revised",
    "sign applied",
    "create-branch pending",
  ]);
  const done = await bed.agree(revised);
  expect(done.diff).toMatch(/b\/src\/S3.js\n@@.*\n\+\/\/ renamed/);
  expect([done.status, ...done.branches]).toEqual(["done", `epic/${run.id}-E1`, `epic/${run.id}-E2`]);
});

test("a project's own stage feeds Build, and a story that is not done goes back to its builder, then to the owner", async () => {
  const bed = await stagesBed(
    [
      writes(/^audit\//, { "audit.md": "Mind the old files.\n" }),
      { part: "worker", write: { "wrong.js": "" } },
      ...usualRules(),
    ],
    {
      files: {
        ".sereno/stages/audit/stage.yml": "model: small\neffort: low\noutputs: [audit.md]\n",
        ".sereno/stages/audit/stage.md": "Audit it.\n",
        ".sereno/stages/build/stage.yml": "inputs: audit\n",
        ".sereno/workflows/ours.yml": "description: Ours\norder: [audit, build]\ngates: {audit: auto}\nbudget: 3\n",
      },
    },
  );
  let run = await bed.start("ours");
  const builders = bed.agent.calls().filter(({ part }) => part === "worker");
  expect(builders.map(({ prompt }) => prompt)).toEqual(Array(3).fill(expect.stringContaining("Mind the old files.")));
  expect(pendingOf(run).description).toMatch(/^Story S1 .* test -f src\/S1.js still fails/);

  run = await bed.reply(run, { answer: "accept" });
  const { prompt } = bed.agent.calls().find(({ part }) => part === "reviewer");
  expect(prompt).toContain("`test -f src/S1.js` failed on");
  expect(prompt).not.toMatch(/checks (have )?passed/);
  expect(pendingOf(run).risk).toContain("S1 was accepted although test -f src/S1.js failed.");
  run = await bed.reply(await bed.reply(run, "approve"), "reject");
  expect(run.report.data.stages).toMatchObject([
    { name: "audit", status: "done" },
    { name: "build", status: "stopped", note: `stopped, because epic/${run.id}-E1 was rejected` },
  ]);
  expect(run.branches).toEqual([]);
});

test("a builder's question names its story, and the answer reaches it and every later agent", async () => {
  const asks = { step: /S1\/work/, part: "worker", times: 1, answer: { question: "Which levels?" } };
  const refuses = { step: /S1\/review/, part: "reviewer", times: 1, answer: REFUSE };
  const bed = await stagesBed([asks, refuses, ...usualRules([{ id: "S1" }, { id: "S2" }])], {
    files: quick("budget: 9\nparallel: 1"),
  });
  const asked = await bed.start("quick");
  expect(pendingOf(asked).description).toBe("The builder of story S1 (Add S1) asks: Which levels?");
  const run = await bed.reply(asked, { answer: "low and high" });
  expect(bed.agent.calls().slice(2)).toMatchObject(
    ["S1/work", "S2/work", "S1/review", "S1/fix", "S1/review", "S2/review"].map((step) => ({
      step: expect.stringContaining(step),
      prompt: expect.stringContaining("low and high"),
    })),
  );
  expect(run.report.data.answers).toMatchObject([{ question: "Which levels?", answer: "low and high" }]);
});

test("stories built at once share what is left, and one that runs out goes on from its edits", async () => {
  const noteBudget = (id) => `echo $SERENO_BUDGET >> src/${id}.js`;
  const bed = await stagesBed(
    [
      // Its answer is refused, and no money is left for another try.
      { step: /S1\/work/, times: 1, run: noteBudget("S1"), print: "?", cost: 2 },
      { step: /S1\/work/, times: 1, run: noteBudget("S1"), print: "?", cost: 1.5 },
      { step: /S1\/work/, run: noteBudget("S1"), cost: 1 },
      { step: /S2\/work/, run: noteBudget("S2"), cost: 0.5 },
      ...usualRules([{ id: "S1" }, { id: "S2" }]).map((rule) => ({ ...rule, cost: 0 })),
    ],
    { files: quick("budget: 4") },
  );
  const asked = await bed.start("quick");
  expect(pendingOf(asked).description).toContain("The budget is used up at $4.00");
  const run = await bed.reply(asked, { answer: "10" });
  expect(run.diff).toMatch(/src\/S1.js\n.*\n\+2\n\+1.5\n\+6\n.*src\/S2.js\n.*\n\+2$/ms);
  expect(JSON.stringify(run.report.blocks)).toContain("$5.02 of $10.00");
});

test("parallel and the reviewer come from the stage, then the workflow, then the command line", async () => {
  const stories = [{ id: "S1", stakes: "money" }, { id: "S2" }, { id: "S3", stakes: "data" }];
  const holding = stories.map(({ id }) => ({ step: `${id}/work`, hold: "all", write: { [`src/${id}.js`]: "" } }));
  const w = await stagesWorld([...holding, ...usualRules(stories)], {
    files: {
      ".sereno/stages/build/stage.yml":
        "parallel: 1\nreviewer: {model: small, effort: low}\nreviewer_by_stakes: {money: {model: large}}\n",
      ...quick("budget: 9\nparallel: 3\nreviewer: {effort: medium}\nreviewer_by_stakes: {data: {effort: max}}"),
      ".sereno/workflows/plain.yml": "description: Plain\norder: [plan, build]\ngates: {plan: auto}\nbudget: 9\n",
    },
  });
  const replayOf = async ({ id }) => (await w.json("replay", id)).map(({ text }) => text).join("\n");
  const verdictsIn = (replay) =>
    [...replay.matchAll(/S\d was approved by its reviewer \((.*) effort\)/g)].map(([, by]) => by);

  const started = w.start("three", "quick");
  await until(() => w.agent.calls().filter(({ part }) => part === "worker").length === 3);
  w.agent.release("all");
  expect(verdictsIn(await replayOf(await started))).toEqual(["large, medium", "small, medium", "small, max"]);

  const replay = await replayOf(await w.start("one", "plain", "--model", "middle", "--effort", "xhigh"));
  expect(verdictsIn(replay)).toEqual(Array(3).fill("middle, xhigh"));
  expect(replay.indexOf("wave-1/S2/")).toBeGreaterThan(replay.indexOf("test -f src/S1.js exit 0"));
});
