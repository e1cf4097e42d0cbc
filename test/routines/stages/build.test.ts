import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../support/index.ts";
import { stagesWorld, usualRules, writes } from "./script.ts";

const QUICK = {
  ".sereno/workflows/quick.yml":
    "description: Quick\norder: [plan, build]\ngates: {plan: auto, build: auto}\nbudget: 9\n",
};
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
  expect(
    w.agent
      .calls()
      .filter(({ part }) => part === "reviewer")
      .map(({ role }) => role),
  ).toEqual(Array(4).fill("read-only"));
});

test("a merge conflict and a refusal each end in a fix, and a moved base is caught up with", async () => {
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
    { files: QUICK },
  );
  let run = await w.start("priority", "quick", "--parallel", "1");
  const { branch } = w.pendingOf(run).effect;
  const base = await w.commit({ "src/shared.js": "the owner's\n" });
  run = await w.json("approve", run.id);
  expect(run.proposals.slice(-2).map(({ status }) => status)).toEqual(["stale", "pending"]);
  expect((await w.agree(run)).status).toBe("done");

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
  const w = await stagesWorld(
    [
      { step: /S1\/review/, part: "reviewer", answer: REFUSE },
      { when: "keep both lines", write: { "shared.txt": "both\n" } },
      { step: /fix|resolve/, part: "worker" },
      { part: "worker", when: /Story (S\d):/, write: { "src/$1.js": "// $1\n", "shared.txt": "$1\n" } },
      ...usualRules([{ id: "S1" }, { id: "S2" }]),
    ],
    { files: QUICK },
  );
  let run = await w.start("priority", "quick");
  expect(w.pendingOf(run).description).toMatch(
    /^Story S1 \(Add S1\) is stuck. The reviewer refused it:\n- src\/S1.js:1 loses old notes\n.*"accept"/,
  );
  run = await w.json("answer", run.id, "accept");
  expect(w.pendingOf(run).description).toMatch(/^Story S2 .* conflicts.*shared.txt/s);
  expect(w.pendingOf(run).description).not.toContain("accept");
  run = await w.json("answer", run.id, "keep both lines");
  expect(run.report.blocks.find(({ title }) => title === "Why it was not signed automatically").items).toEqual([
    expect.stringContaining("S1 was accepted over its reviewer's refusal"),
    "An undeclared path changed: shared.txt",
  ]);
  await w.agree(run);
  expect(await w.git("show", `${(await w.branches())[0]}:shared.txt`)).toBe("both");
});

test("independent epics get a branch each, an epic that fails as a whole is mended, and revise reaches the code", async () => {
  const w = await stagesWorld(
    [
      { part: "worker", when: "Make the stories work together", write: { "src/glue.js": "" } },
      { part: "worker", when: /"Epic E2".*rename it/s, write: { "src/S3.js": "// renamed\n" } },
      { part: "worker", when: "rename it" },
      ...usualRules([
        { id: "S1", done: ["test ! -f src/S2.js -o -f src/glue.js"] },
        { id: "S2" },
        { id: "S3", epic: "E2" },
      ]),
    ],
    { files: QUICK },
  );
  const run = await w.start("priority", "quick");
  expect((await w.agree(await w.json("revise", run.id, "rename it"))).status).toBe("done");
  const [one, two] = await w.branches();
  expect([one, two]).toEqual([`epic/${run.id}-E1`, `epic/${run.id}-E2`]);
  expect(await w.git("diff", "--name-only", "main", one)).toBe("src/S1.js\nsrc/S2.js\nsrc/glue.js");
  expect(await w.git("show", `${two}:src/S3.js`)).toBe("// renamed");
});

test("a project's own stage feeds Build, and a story that is not done goes back to its builder, then to the owner", async () => {
  const w = await stagesWorld(
    [
      writes(/^audit\//, { "audit.md": "Mind the old files.\n" }),
      { part: "worker", write: { "wrong.js": "" } },
      ...usualRules(),
    ],
    {
      files: {
        ".sereno/stages/audit/stage.yml": "model: small\neffort: low\noutputs: [audit.md, handoff.md]\n",
        ".sereno/stages/audit/stage.md": "Audit it.\n",
        ".sereno/stages/build/stage.yml": "inputs: audit\n",
        ".sereno/workflows/ours.yml": "description: Ours\norder: [audit, build]\ngates: {audit: auto}\nbudget: 3\n",
      },
    },
  );
  const run = await w.start("priority", "ours");
  const builders = w.agent.calls().filter(({ part }) => part === "worker");
  expect(builders.map(({ prompt }) => prompt)).toEqual(Array(3).fill(expect.stringContaining("Mind the old files.")));
  expect(w.pendingOf(run).description).toMatch(/^Story S1 .* test -f src\/S1.js still fails/);
  await w.json("answer", run.id, "stop");
  expect((await w.work("status")).stages).toMatchObject([
    { name: "audit", status: "done" },
    { name: "build", status: "stopped" },
  ]);
  expect(await w.branches()).toEqual([]);
});
