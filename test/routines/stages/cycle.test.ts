import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../../src/base/digest.ts";
import { toMarkdown } from "../../../src/index.ts";
import { APPROVER, DAY, until, write } from "../../support/index.ts";
import { startPage, visit } from "../../web/site.ts";
import { planFiles } from "./plans.ts";
import { HOW, handoff, pendingOf, stagesBed, stagesWorld, usualRules, WHAT, writes } from "./script.ts";

const statuses = ({ stages }) => stages.map(({ status }) => status).join(" ");
const LEVELS = { question: "Which levels are there?", why: "Two or three." };

test("one stage at a time: a recommendation, an interview, a revision, an edit, and starting over with no question twice", async () => {
  const w = await stagesWorld(
    [
      { step: "recommend", answer: { scope: "bugfix", reason: "It is small." } },
      { ...writes(/^what\//, { "intent.md": "Old files too.\n" }), when: "mention old files" },
      { step: /^(explore|work-)/, times: 1, answer: { question: "Which colour?" } },
      writes(/^what\//, WHAT, [LEVELS]),
      ...usualRules(),
    ],
    { files: { "docs/glossary.md": "note: a task\n", ".sereno/stages/how/stage.md": "Our own way to design.\n" } },
  );
  let run = await w.work("new", "priority", "--goal", "Let a note have a priority");
  expect(w.pendingOf(run).description).toContain(
    "bugfix scope is recommended. Size: spec (all five stages). It is small.",
  );
  run = await w.work("new", "priority", "--scope", "feature");
  expect([run.report.data.scope, statuses(run)]).toEqual(["feature", "pending pending pending pending pending"]);

  run = await w.work("next");
  expect(w.pendingOf(run).description).toContain(LEVELS.question);
  expect(w.agent.calls().at(-1)).toMatchObject({
    role: "read-only",
    prompt: expect.stringContaining("glossary: docs/glossary.md"),
  });
  run = await w.json("answer", run.id, "low and high");
  const { folder } = w.pendingOf(run).effect;
  expect(readdirSync(folder).sort()).toEqual([...Object.keys(WHAT), "handoff.md", "questions.md"].sort());
  expect(readFileSync(join(folder, "questions.md"), "utf8")).toMatch(
    /\[x\] Which levels are there\?\n {2}low and high/,
  );

  const edit = "An edit before revising [src: https://example.org/mine]\n";
  write(join(folder, "scope.md"), edit);
  write(join(folder, "questions.md"), `# Questions\n\n- [x] ${LEVELS.question}\n  low and high, and urgent\n`);
  const revised = await w.json("revise", run.id, "mention old files");
  expect(w.agent.calls().at(-1).prompt).toMatch(/and urgent.*An edit before revising.*mention old files/s);
  expect(readFileSync(join(folder, "scope.md"), "utf8")).toBe(edit);
  expect(w.pendingOf(revised).risk).toHaveLength(1);

  write(join(folder, "intent.md"), Buffer.alloc(2 ** 20 + 1, "a"));
  expect((await w.sereno("approve", run.id)).stderr).toContain("intent.md is larger than the limit of 1 MiB");

  write(join(folder, "intent.md"), "It is new [src: src/nothing.js:1]\n");
  expect(await w.sereno("approve", run.id)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Nothing is signed yet"),
    stdout: expect.stringContaining("A check failed: intent.md:1"),
  });

  const words = "As agreed [src: https://example.org/minutes]\nThe owner's own words.\n";
  write(join(folder, "intent.md"), `\ufeff${words.replace("\n", "\r").replace("\n", "\r\n")}`);
  write(join(folder, ".intent.md.swp"), "an editor's");
  expect((await w.sereno("approve", run.id)).stdout).toContain("sereno work next priority");
  expect((await w.work("status")).proposals.slice(-3)).toMatchObject([
    { status: "stale" },
    { status: "stale" },
    { status: "applied", decision: { by: "owner", via: "cli" }, effect: { files: { "intent.md": digest(words) } } },
  ]);
  await w.sereno("tick");
  expect(statuses(await w.work("status"))).toBe("done pending pending pending pending");

  write(join(folder, "intent.md"), "Too late.\n");
  expect(statuses(await w.work("next", "--model", "small"))).toBe("done done pending pending pending");
  expect(w.agent.calls().at(-1)).toMatchObject({
    model: expect.stringMatching(/small/),
    effort: "high",
    prompt: expect.stringMatching(/Our own way to design.*The owner's own words\.\n/s),
  });

  await w.work("new", "priority", "--scope", "bugfix", "--again");
  const task = await w.json("run", "task", "--goal", "Paint it");
  await w.json("answer", task.id, "teal");
  const later = await w.work("auto", "priority");
  expect(later.id).not.toBe(run.id);
  expect(later.report.data).toMatchObject({ scope: "bugfix", goal: "Let a note have a priority" });
  expect(w.pendingOf(later).effect.kind).toBe("sign");
  expect(w.agent.calls().at(-1).prompt).toMatch(
    /and urgent\n {2}\(Said earlier, of the goal "Let a note.*Which colour\?\n {2}teal\n {2}\(Said earlier, of task-/s,
  );
  await w.json("reject", later.id);
  expect(statuses(await w.work("status"))).toBe("stopped pending pending pending pending");
});

test("an automatic gate asks, and says why; a spent budget and a cycle become questions", async () => {
  const cycle = planFiles([{ id: "S1", depends_on: ["S1"] }]);
  const bed = await stagesBed(
    [
      {
        ...writes(
          /^what\//,
          { ...WHAT, "handoff.md": handoff("It passes [src: `test -f nothing` exit 0]"), "extra.md": "x" },
          [LEVELS],
        ),
        cost: 1.5,
      },
      { ...writes(/^how\//, HOW), cost: null },
      writes(/^plan\//, cycle),
    ],
    { files: { ".sereno/workflows/migration.yml": "budget: 4\n" } },
  );
  let run = await bed.start("migration");
  run = await bed.reply(run, { answer: "skip" });
  expect(bed.agent.calls().at(-1).prompt).toContain("it exited with 1 when the runner ran it");
  // A cited command is a fact about the code, and no verdict on it.
  expect([run.checks, toMarkdown(run.report.blocks)]).toEqual([[], expect.stringContaining("nothing: exit 1 on")]);
  expect(pendingOf(run).risk.slice(0, -1)).toEqual([
    expect.stringMatching(/^A check failed: handoff.md:2: /),
    `A question is open: ${LEVELS.question}`,
    "An undeclared path changed: extra.md",
    expect.stringMatching(/^The stage is over budget: \$4.50 of \$4/),
    expect.stringMatching(/^The work is over budget/),
  ]);

  run = await bed.reply(run, "approve");
  expect(pendingOf(run).description).toContain("The budget is used up at $4.50");
  expect(bed.agent.calls().at(-1).step).toMatch(/^what/);
  run = await bed.reply(run, { answer: "4.25" });
  expect(pendingOf(run).description).toMatch(/^"4.25" does not answer this. The budget/);
  run = await bed.reply(run, { answer: "$30" });
  expect(pendingOf(run).risk.join()).toContain("the spending is unknown");

  run = await bed.reply(run, "approve");
  const { description } = pendingOf(run);
  expect(description).toContain("stories/S1.md:4: depends_on makes a cycle: S1 → S1");
  write(join(/in (\S+03-plan)/.exec(description)[1], "stories/S1.md"), planFiles([{ id: "S1" }])["stories/S1.md"]);
  run = await bed.reply(run, { answer: "done" });
  expect(pendingOf(run).effect).toMatchObject({ kind: "sign", title: "Plan" });
});

test("overnight on Slack: a question waits out a weekend, a button signs only what it showed, and every view has the card", async () => {
  const w = await stagesWorld([writes(/^what\//, WHAT, [LEVELS]), ...usualRules()], { slack: true });
  const shown = (text) => until(() => w.slack.messages.find((message) => w.slack.textOf(message).includes(text)));
  const { id } = await w.start("fix", "hotfix");
  w.travel(3 * DAY);
  await w.slack.reply(await shown(LEVELS.question), APPROVER, "three");
  await w.sereno("tick");
  await w.serve();

  const gate = await shown("sign Build?");
  expect(w.slack.thread(gate).map(w.slack.textOf).join()).toContain("test -f src/S1.js");
  appendFileSync(join(w.pendingOf(await w.work("status")).effect.folder, "handoff.md"), "\nUnseen on Slack.\n");
  await w.slack.click(gate, "Approve", APPROVER);
  const again = await shown("The files were checked again");
  expect((await w.work("status")).proposals.slice(-2).map(({ status }) => status)).toEqual(["stale", "pending"]);
  await until(() => w.slack.thread(again).map(w.slack.textOf).join().includes("Unseen on Slack."));
  await w.slack.click(again, "Approve", APPROVER);
  await w.slack.click(await shown("Create the local branch"), "Approve", APPROVER);

  const card = "unobservable — it records nothing";
  const watch = await shown("sign Watch?");
  expect(w.slack.textOf(watch)).toContain(card);
  // The terminal signs an edit at once, though `serve` may be the one to check it.
  appendFileSync(join(w.pendingOf(await w.work("status")).effect.folder, "cards/priority.md"), "Healthy: 0\n");
  await w.sereno("approve", id);
  expect(w.slack.textOf(await shown("every stage is done"))).toContain(card);
  const { stdout } = await w.sereno("work", "status");
  expect(stdout).toContain(card);
  expect(stdout).toMatch(/Earlier +4 questions and gates, in sereno show/);
  expect(stdout).not.toContain(LEVELS.question);
  expect(stdout).toContain("plan: implicit (scope skips Plan)");
  expect(toMarkdown((await w.work("status")).report.blocks)).toContain(card);
  const page = await visit((await startPage(w)).link);
  expect((await page.get(`runs/${id}`)).text).toContain(card);
});

test("a URL resolves only if the owner or the repository gives it", async () => {
  const cites = ["goal", "answer", "note", "docs", "doc", "invented"].map(
    (name) => `[src: https://example.org/${name}]`,
  );
  const bed = await stagesBed([writes(/^what\//, { ...WHAT, "intent.md": cites.join("\n") }, [LEVELS])], {
    files: { "docs/links.md": "See [the docs](https://example.org/docs).\n" },
  });
  let run = await bed.start("feature", { goal: "As in https://example.org/goal." });
  run = await bed.reply(run, { answer: "https://example.org/answer says" });
  run = await bed.reply(run, { revise: "Read <https://example.org/note>" });
  expect(pendingOf(run).risk.slice(0, -1)).toEqual(
    ["5: .*/doc]", "6: .*/invented]"].map((fault) =>
      expect.stringMatching(`intent.md:${fault} does not resolve: neither`),
    ),
  );
  expect(run.report.unknown).toContain("https://example.org/docs is cited, and was not opened.");
});

test("a bad stage file or scope is named, and the work starts once it is mended", async () => {
  const w = await stagesWorld([], { files: { ".sereno/stages/how/stage.yml": "model: large\neffort: huge\n" } });
  const start = (scope) => w.sereno("work", "new", "priority", "--scope", scope);
  expect(await start("feature")).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining(".sereno/stages/how/stage.yml:2: effort must be"),
  });
  await w.commit({ ".sereno/stages/how/stage.yml": "effort: max\n" });
  write(join(w.repo, ".sereno/stages/how/stage.yml"), "not: committed");
  expect(await start("featur")).toMatchObject({ exitCode: 2, all: expect.stringContaining('Did you mean "feature"?') });
  expect(await start("feature")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("sereno work next priority"),
  });
  expect(await w.sereno("work", "next", "--parallel", "0")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("parallel must be at least 1"),
  });
  expect(await w.sereno("work", "tickets")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("no signed plan"),
  });
  expect(await w.json("runs")).toHaveLength(1);
  expect((await w.sereno("work", "next", "priorty")).stderr).toContain('Did you mean "priority"?');
  await w.sereno("stop", "priority");
  expect(await w.sereno("work", "next")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("`sereno work new priority --again` starts over."),
  });
});
