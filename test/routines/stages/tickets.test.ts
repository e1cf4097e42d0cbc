import { expect, test } from "vitest";
import { stagesWorld, usualRules } from "./script.ts";

const STORIES = [{ id: "S1" }, { id: "S2", wave: 2, depends_on: ["S1"] }];

const CREATE = "POST /repos/*/*/issues";
const createdIn = (w) => w.github.requestsTo(CREATE).flatMap(({ args, status }) => (status === 201 ? [args] : []));

test("a signed plan becomes issues with their blockers, none twice after a failure, and Build is left to the queue", async () => {
  const w = await stagesWorld(usualRules(STORIES), {
    github: true,
    repo: { routines: { review: { schedule: "manual" }, queue: { schedule: "manual", labels: { ready: "go" } } } },
  });
  await w.work("new", "priority", "--scope", "upgrade");
  await w.work("next");
  await w.work("next");
  const run = await w.work("tickets");
  expect(createdIn(w)).toEqual([]);
  w.github.faults.add({ on: CREATE, skip: 1, times: 1, fault: { status: 422, body: { message: "Not now" } } });
  expect(await w.sereno("approve", run.id)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/Not now.*sereno\s+work\s+tickets\s+priority/s),
  });
  expect(createdIn(w)).toHaveLength(1);

  const done = await w.work("tickets", "--again");
  expect([done.status, done.stages[3].status, done.report.data.tickets]).toEqual(["done", "skipped", [1, 2]]);
  expect((await w.sereno("work", "tickets", "--again")).stderr).toContain("already proposed");
  expect(createdIn(w)).toMatchObject([
    {
      title: "Add S1",
      labels: ["go"],
      body: expect.stringMatching(/Build S1.*test -f src\/S1.js.*A note can have a priority/s),
    },
    { title: "Add S2", labels: ["go"], body: expect.stringContaining("Blocked by #1") },
  ]);
});

test("after the work is started over, tickets come from its new plan", async () => {
  const w = await stagesWorld([], {
    github: true,
    files: {
      ".sereno/workflows/only.yml": "description: Only a plan\norder: [plan]\ngates: {plan: auto}\nbudget: 9\n",
    },
  });
  for (const id of ["S1", "S2"]) {
    w.agent.script(usualRules([{ id }]));
    await w.work("new", "priority", "--scope", "only", "--again");
    await w.work("auto");
    expect(w.pendingOf(await w.work("tickets")).effect.issues).toMatchObject([
      { title: `Add ${id}`, labels: ["ready-for-agent"] },
    ]);
  }
});

test("a prototype: rounds on a draft that is never merged, a recorded choice, then tickets", async () => {
  const again = {
    when: "make it denser",
    answer: { variants: ["grid", "dense"].map((name) => ({ name, idea: "Denser.", html: `<p>${name}</p>` })) },
  };
  const html = `<p>token = shpat_${"a1b2c3d4".repeat(4)} </p>`;
  const leaky = {
    when: "show a token",
    answer: { variants: ["a", "b"].map((name) => ({ name, idea: "Keys.", html })) },
  };
  const w = await stagesWorld([again, leaky, ...usualRules(STORIES)], { github: true, repo: { checks: ["false"] } });
  let run = await w.start("screen", "prototype");
  const { effect } = w.pendingOf(run);
  expect(effect).toMatchObject({ kind: "open-pr", draft: true });
  await w.json("approve", run.id);

  await w.git("fetch", w.remote.gitDir, effect.branch);
  expect(await w.git("diff", "--name-only", "main", "FETCH_HEAD")).toBe("prototype/screen.html");
  expect(await w.git("show", "FETCH_HEAD:prototype/screen.html")).toContain("3 of 3: table");

  run = await w.json("answer", run.id, "show a token");
  expect(w.pendingOf(run).description).toMatch(/^Which variant/);
  expect(JSON.stringify(run.report.blocks)).toContain("This round stays private");

  run = await w.agree(await w.json("answer", run.id, "make it denser"));
  expect(run).toMatchObject({
    status: "done",
    checks: [],
    report: { data: { signed: { choice: { round: 3, variant: 2, name: "dense" } } } },
  });
  expect(w.remote.pulls).toHaveLength(1);

  await w.git("fetch", w.remote.gitDir, effect.branch);
  expect(await w.git("log", "--format=%s", "main..FETCH_HEAD")).toBe(
    "Prototype screen, round 3\nPrototype screen, round 1",
  );

  const [pull] = w.remote.pulls;
  pull.draft = false;
  const target = { pull: pull.number, branch: effect.branch, commit: pull.headSha };
  w.routine(
    "land",
    `import { mergePullRequest } from "sereno";
    export default { name: "land", version: 1, execute: (run) => run.propose("m", { effect: mergePullRequest(${JSON.stringify(target)}), risk: "" }) };`,
  );
  const merging = await w.agree(await w.json("run", "land"));
  expect(merging.proposals).toMatchObject([
    { status: "stale", reason: expect.stringContaining("merges no prototype") },
  ]);

  const tickets = await w.agree(await w.work("tickets", "screen"));
  expect(tickets.proposals).toMatchObject([{ status: "applied", effect: { kind: "create-issues" } }]);
  expect(w.agent.calls().at(-1).prompt).toContain("<p>dense</p>");
  expect(createdIn(w)[0].body).toContain("variant 2 (dense)");
});
