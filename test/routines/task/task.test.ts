import { join } from "node:path";
import { expect, test } from "vitest";
import { inGateOrder } from "../../../routines/shared/gates.ts";
import { type Rule, scriptAgent } from "../../support/agent.ts";
import { APPROVER, until, type WorldOptions, world, write } from "../../support/index.ts";

const GOOD = { part: "worker", write: { "a.txt": "good\n" } } as const;
const SECRET = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

async function setUp(
  rules: Rule[],
  task = {},
  { agent: settings, ...options }: WorldOptions & { agent?: object } = {},
) {
  const agent = scriptAgent(rules);
  const repo = { checks: ["grep good a.txt # test"], routines: { task }, ...options.repo };
  const w = await world({ ...options, config: { agent: { ...agent.config, ...settings } }, repo });
  const steps = () => agent.calls().map(({ step }) => step);
  return { w, agent, steps, start: () => w.json("run", "task", "app", "--goal", "Make it good") };
}

test("the gates go in order, each failure goes back, and a planted secret is in no history", async () => {
  const fix = (round, text, answer = {}) => ({ step: `fix-${round}`, write: { "a.txt": text }, answer });
  const falseClaim = { claims: [{ criterion: 1, files: ["b.txt"] }] };
  const checks = ["grep good a.txt # test", "grep tidy a.txt # lint", "grep even a.txt # format"];
  const { w, agent, start } = await setUp(
    [
      { step: "work-code", write: { "a.txt": `token = ${SECRET}` }, answer: falseClaim },
      fix(1, "x", falseClaim),
      fix(2, "even", falseClaim),
      fix(3, "even "),
      fix(4, "even tidy"),
      fix(5, "even tidy good"),
    ],
    { retries: 5 },
    { repo: { checks } },
  );
  const run = await start();
  const gates = agent.calls().flatMap(({ prompt }) => /runner's (\w+) gate failed/.exec(prompt)?.[1] ?? []);
  expect(gates).toEqual(["secrets", "format", "answer", "lint", "tests"]);
  await w.sereno("approve", run.id);
  const history = await w.git("log", "--patch", `main..${run.proposals[0].effect.branch}`);
  expect(history.match(/^commit |^\+[^+].*/gm)).toEqual(["commit ", "+even tidy good"]);
});

test("no check is moved past a command that it may need", () => {
  const given = ["npm test", "eslint .", "npm run build", "npm run e2e", "prettier --check dist"];
  expect(inGateOrder(given)).toEqual(["eslint .", "npm test", "npm run build", "prettier --check dist", "npm run e2e"]);
});

test("a false claim of green tests ends with no proposal, after a bounded number of tries", async () => {
  const answer = { summary: "All tests pass.", claims: [{ criterion: 1, files: ["a.txt"], check: "true" }] };
  const { steps, start } = await setUp([{ part: "worker", run: "echo bad >> a.txt", answer }]);
  const { report, proposals } = await start();
  expect(steps()).toEqual(["explore", "work-code", "fix-1", "fix-2"]);
  expect(report).toMatchObject({ summary: "Make it good: the tests gate still fails", notify: true });
  expect([report.data.criteria[0].status, proposals]).toEqual(["implemented", []]);
});

test("the handoff goes by the records, and flags edits to checks and a reviewer's objection", async () => {
  const claims = [{ criterion: 2, files: ["a.txt"], check: "true" }];
  const files = { "a.txt": "good", ".github/workflows/ci.yml": "on: push", "package.json": "{}" };
  const refusal = { part: "reviewer", answer: { verdict: "refuse", findings: ["a.txt:1 is vague"] } } as const;
  const { w, agent } = await setUp(
    [{ part: "worker", write: files, answer: { summary: "All verified.", claims } }, refusal],
    {
      goal: "Make it good",
      criteria: [{ text: "It exists", check: "test -f a.txt" }, "It is kind", "It is fast"],
      schedule: "0 2 * * 1",
      retries: 1,
    },
  );
  await w.sereno("tick");
  const { report } = await w.json("show");
  expect(report.data.criteria.map(({ status }) => status)).toEqual(["verified", "implemented", "not-implemented"]);
  expect(agent.calls().find(({ step }) => step === "fix-1").prompt).toContain("a.txt:1 is vague");
  const { stdout } = await w.sereno("show");
  for (const part of [
    "1 of 3 criteria verified, but the reviewer objects",
    "It changes CI config",
    "It changes the checks' own settings",
    "$0.050; the run stops at $10.00",
    "sereno resume",
  ])
    expect(stdout).toContain(part);
});

test("a question waits for the owner, and a revision is checked and asked about afresh", async () => {
  const claims = [{ criterion: 1, files: ["a.txt"], check: "test -f a.txt" }];
  const { w, steps, start } = await setUp(
    [
      { part: "worker", when: "Say more", write: { "a.txt": "good, and more\n" } },
      { ...GOOD, when: "Answer: teal", answer: { claims } },
      { part: "worker", answer: { question: "Which colour?" } },
    ],
    {},
    { slack: true },
  );
  const { id, proposals } = await start();
  expect(proposals).toMatchObject([{ status: "pending", effect: { kind: "answer", question: "Which colour?" } }]);
  expect(w.slack.textOf(w.slack.messages[0])).toContain("Which colour?");
  await w.serve();
  await w.slack.click(w.slack.messages[0], "Answer", APPROVER);
  await w.slack.submit(APPROVER, "teal");
  await until(async () => (await w.json("show")).proposals[1]);

  await w.sereno("revise", id, "Say more");
  const run = await until(() => w.json("show").then((now) => now.proposals[2] && now));
  const [, first, second] = run.proposals;
  expect([first.status, second.status]).toEqual(["revised", "pending"]);
  expect(second.effect.commit).not.toBe(first.effect.commit);
  expect(run.checks).toContainEqual(expect.objectContaining({ commit: second.effect.commit, exitCode: 0 }));
  expect(run.report.summary).toContain("1 of 1 criterion verified");
  expect(steps()).toEqual([
    "explore",
    "work-code",
    "work-code.2",
    "review-1",
    "revision-1/work-all",
    "revision-1/review-1",
  ]);
});

test("a revision that changes nothing, or runs out of money, leaves the earlier change to approve", async () => {
  const { w, start } = await setUp(
    [{ step: "revision-1/work-all" }, { step: "revision-2/work-all", print: "?", cost: 2 }, GOOD],
    { limits: { money: 1 } },
  );
  const { id, proposals } = await start();
  for (const why of ["the agent changed nothing", "of its $1.00"]) {
    await w.sereno("revise", id, "Say more");
    const run = await w.json("show");
    expect(JSON.stringify(run.report.blocks[0])).toContain(why);
    expect(run.proposals.at(-1)).toMatchObject({ status: "pending", effect: { commit: proposals[0].effect.commit } });
  }
  expect((await w.json("approve", id)).status).toBe("done");
});

test("an agent that changes nothing proposes nothing, and the owner is told", async () => {
  const { steps, start } = await setUp([]);
  expect(await start()).toMatchObject({
    status: "done",
    proposals: [],
    report: { summary: "Make it good: the agent changed nothing", notify: true },
  });
  expect(steps()).toEqual(["explore", "work-code"]);
});

const overlapping = ["src", "src/a.js"].map((path, index) => ({ name: `w${index}`, owns: [path], task: "Do it." }));

test.each([
  [
    "edits a file that it does not own",
    [{ ...GOOD, run: "rm README.md" }],
    { owns: "a.txt" },
    "changed README.md, but it owns only a.txt",
    1,
  ],
  [
    "edits while read-only",
    [{ part: "explorer", write: { "a.txt": "" } }],
    {},
    "changed a.txt, but it is read-only",
    1,
  ],
  ["returns bad JSON", [{ print: '{"workers": [' }], {}, "no usable answer in 3 tries. It is not JSON", 3],
  ["gives two workers one file", [{ answer: { workers: overlapping } }], {}, "src and src/a.js overlap", 3],
  ["overspends over its retries", [{ print: "?", cost: 0.6 }], { limits: { money: 1 } }, "used $1.20 of its $1.00", 2],
])("an agent that %s fails its step", async (_case, rules, task, message, calls) => {
  const { w, agent } = await setUp(rules, { goal: "Make it good", ...task });
  const run = await w.json("run", "task", "app");
  expect(run).toMatchObject({ status: "failed", proposals: [], changes: [] });
  expect(run.error.message).toContain(message);
  expect(agent.calls()).toHaveLength(calls);
});

test("an agent that hangs is stopped, with its cost unknown", async () => {
  const { start } = await setUp([{ hold: "never" }], {}, { agent: { timeout: "1s" } });
  const { error, agents } = await start();
  expect(error.message).toContain("had not finished after 1s");
  expect(agents).toMatchObject([{ cost: null, turns: [{ ending: "timed-out" }] }]);
});

test("after a kill midway, finished calls are not paid for again and the edits are kept", async () => {
  const { w, agent, steps } = await setUp([
    { part: "worker", when: "You were interrupted", run: "echo od >> a.txt" },
    { part: "worker", run: "printf go > a.txt", hold: "never" },
  ]);
  const child = w.sereno("run", "task", "app", "--goal", "Make it good");
  await until(() => agent.isHolding("never"));
  child.kill("SIGKILL");
  await until(async () => (await w.json("show")).status === "interrupted");
  await w.sereno("tick");
  expect((await w.json("show")).proposals).toMatchObject([{ status: "pending" }]);
  expect(steps()).toEqual(["explore", "work-code", "work-code", "review-1"]);
  expect((await w.sereno("show")).stdout).toContain("cost unknown");
});

test("one Markdown file is a whole nightly job, and a task with no goal is none", async () => {
  const { w, agent } = await setUp([GOOD]);
  const file = join(w.home, "routines", "tidy.md");
  write(
    file,
    '\uFEFF---\r\nschedule: "0 3 * * *"\r\nrepos: app\r\nmodel: small\r\n---\r\n\r\n# Tidy up\r\nMake it good.\r\n',
  );
  await w.sereno("tick");
  expect(await w.json("runs")).toMatchObject([{ routine: "tidy", proposals: [{ status: "pending" }] }]);
  expect(agent.calls()[0]).toMatchObject({
    model: "small",
    prompt: expect.stringContaining("# Tidy up\nMake it good."),
  });

  for (const [text, fault] of [
    ["---\nrepos: app\nefort: low\n---\nTidy.", 'tidy.md:3: efort is not a known key. Did you mean "effort"?'],
    ["---\nschedule: '@daily'\n---\nTidy.", "tidy.md:2: there is a schedule, but no repository"],
  ]) {
    write(file, text);
    expect(await w.sereno("run", "tidy", "app")).toMatchObject({ exitCode: 2, all: expect.stringContaining(fault) });
  }
  write(join(w.home, "routines", "README.md"), "# Our jobs\n");
  write(join(w.home, "routines", "flaky_tests.md"), "---\nrepos: app\n---\nFix one.");
  expect((await w.sereno("tick")).all).toContain("flaky_tests.md is a job, but its name");
});

test("the project's format check is found, and `sereno answer` reaches the explorer", async () => {
  const scripts = { test: "true", "format:check": "false" };
  const files = {
    "package.json": JSON.stringify({ scripts }),
    "package-lock.json": '{"lockfileVersion":3,"packages":{"":{}}}',
  };
  const asking = { part: "explorer", times: 1, answer: { question: "Which colour?" } } as const;
  const { w, agent, start } = await setUp([asking, GOOD], { retries: 0 }, { files, repo: { checks: undefined } });
  await w.sereno("answer", (await start()).id, "teal");
  expect(agent.calls()[1]).toMatchObject({ step: "explore.2", prompt: expect.stringContaining("Answer: teal") });
  expect((await w.json("show")).report.data.failure).toMatchObject({ gate: "format", command: "npm run format:check" });
});
