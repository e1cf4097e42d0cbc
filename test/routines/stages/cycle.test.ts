import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPROVER, DAY, until, write } from "../../support/index.ts";
import { planFiles } from "./plans.ts";
import { HOW, handoff, stagesWorld, usualRules, WHAT, writes } from "./script.ts";

const statuses = ({ stages }) => stages.map(({ status }) => status).join(" ");
const LEVELS = { question: "Which levels are there?", why: "Two or three." };

test("one stage at a time: a recommendation, an interview, a revision, an edit, and no question twice", async () => {
  const w = await stagesWorld(
    [
      { step: "recommend", answer: { scope: "bugfix", reason: "It is small." } },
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

  write(join(folder, "scope.md"), "An edit before revising.\n");
  await w.json("revise", run.id, "mention old files");
  expect(w.agent.calls().at(-1).prompt).toMatch(/low and high.*An edit before revising.*mention old files/s);

  write(join(folder, "intent.md"), "\ufeffThe owner's own words.\r\n");
  write(join(folder, ".intent.md.swp"), "an editor's");
  const first = await w.sereno("approve", run.id);
  expect(first.stderr).toContain("Edited since it was asked: intent.md. Nothing is signed yet");
  run = await w.work("next");
  expect(run.proposals.slice(-2).map(({ status }) => status)).toEqual(["stale", "pending"]);
  expect((await w.sereno("approve", run.id)).stdout).toContain("sereno work next priority");
  await w.sereno("tick");
  expect(statuses(await w.work("status"))).toBe("done pending pending pending pending");

  write(join(folder, "intent.md"), "Too late.\n");
  expect(statuses(await w.work("next", "--model", "small"))).toBe("done done pending pending pending");
  expect(w.agent.calls().at(-1)).toMatchObject({
    model: expect.stringMatching(/small/),
    effort: "high",
    prompt: expect.stringMatching(/Our own way to design.*The owner's own words\.\n/s),
  });

  const later = await w.start("colours", "feature");
  expect(w.pendingOf(later).effect.kind).toBe("sign");
  expect(w.agent.calls().at(-1).prompt).toContain("low and high");
  await w.json("reject", later.id);
  expect(statuses(await w.work("status", "colours"))).toBe("stopped pending pending pending pending");
});

test("an automatic gate asks, and says why; a spent budget and a cycle become questions", async () => {
  const cycle = planFiles([{ id: "S1", depends_on: ["S1"] }]);
  const w = await stagesWorld(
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
  let run = await w.start("move", "migration");
  run = await w.json("answer", run.id, "skip");
  expect(w.agent.calls().at(-1).prompt).toContain("it exited with 1 when the runner ran it");
  expect(run.report.blocks.find(({ title }) => title === "Why it was not signed automatically").items).toEqual([
    expect.stringMatching(/^A check failed: handoff.md:2: /),
    `A question is open: ${LEVELS.question}`,
    "An undeclared path changed: extra.md",
    expect.stringMatching(/^The stage is over budget: \$4.50 of \$4/),
    expect.stringMatching(/^The work is over budget/),
  ]);

  run = await w.json("approve", run.id);
  expect(w.pendingOf(run).description).toContain("The budget is used up at $4.50");
  expect(w.steps().at(-1)).toMatch(/^what/);
  run = await w.json("answer", run.id, "$30");
  expect(JSON.stringify(run.report.blocks)).toContain("the spending is unknown");

  run = await w.json("approve", run.id);
  const { description } = w.pendingOf(run);
  expect(description).toContain("stories/S1.md:4: depends_on makes a cycle: S1 → S1");
  write(join(/in (\S+03-plan)/.exec(description)[1], "stories/S1.md"), planFiles([{ id: "S1" }])["stories/S1.md"]);
  run = await w.json("answer", run.id, "done");
  expect(w.pendingOf(run).effect).toMatchObject({ kind: "sign", title: "Plan" });
});

test("overnight, its questions and gates are on Slack, and wait out a weekend", async () => {
  const w = await stagesWorld([writes(/^what\//, WHAT, [LEVELS]), ...usualRules()], { slack: true });
  await w.start("choice", "spike");
  w.travel(3 * DAY);
  await w.slack.reply(w.slack.messages[0], APPROVER, "three");
  await w.sereno("tick");
  const gate = w.slack.messages[1];
  expect(w.slack.textOf(gate)).toContain("Use a field.");
  expect(w.slack.thread(gate).map(w.slack.textOf).join()).toContain("priority: low or high");
  await w.serve();
  await w.slack.click(gate, "Approve", APPROVER);
  await until(() => w.slack.messages.some((message) => w.slack.textOf(message).includes("every stage is done")));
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
});
