import { join } from "node:path";
import { expect, test } from "vitest";
import { HOUR, until, write } from "../../support/index.ts";
import { READY, site } from "./site.ts";

test("in the sandbox and under a grant, --limit 2 merges two issues, and their retro follows", async () => {
  const finding = {
    title: "Name files",
    problem: "It recurs.",
    seen: ["#4", "#5"],
    kind: "rule",
    prevention: "Say so.",
  };
  // Only the first issue's test fails without its change. The second's fails only where it does not exist.
  const worker = (number, script) => ({
    part: "worker" as const,
    when: `issue #${number}:`,
    write: { [`issue-${number}.txt`]: "", [`test/${number}.sh`]: script },
    answer: { claims: [{ criterion: 1, check: `sh test/${number}.sh` }] },
  });
  const w = await site({
    queue: { retro: 2 },
    repo: { sandbox: "on" },
    rules: [worker(1, "test -e issue-1.txt"), worker(2, "true"), { step: "retro", answer: { findings: [finding] } }],
  });
  const hooks = join(w.root, "hooks");
  write(join(hooks, "pre-push"), `#!/bin/sh\n! cat ${w.home}/secrets.env\n`, 0o755);
  await w.git("config", "core.hooksPath", hooks);
  const issues = [w.ready(), w.ready(), w.ready()];
  await w.grant();

  const { exitCode, all } = await w.sereno("queue", "app", "--limit", "2");

  expect(exitCode, all).toBe(0);
  expect(issues.map(({ state }) => state)).toEqual(["closed", "closed", "open"]);
  const bodies = w.remote.pulls.map(({ body }) => body);
  expect(bodies[0]).toMatch(/Implemented and verified.*pre-push.* exit 0.*Sandbox\W+on/s);
  expect(bodies[1]).toContain("Implemented, not verified");
  expect(await w.json("runs", "retro")).toMatchObject([
    { proposals: [{ status: "pending", description: expect.stringContaining("Name files") }] },
  ]);
});

test("a failure is told once the next issue is built; what waits is called off, or merged by someone else", async () => {
  const rules = [
    { part: "explorer", when: "#1:", exit: 1 } as const,
    { part: "explorer", when: "#3:", hold: "third" } as const,
  ];
  const w = await site({ queue: { rounds: 0, retro: "off" }, rules });
  const [, unwanted, merged] = [w.ready(), w.ready(), w.ready()];
  const told = (text) => w.desktop().filter((one) => one.includes(text)).length;
  const queue = w.sereno("queue", "app", "--limit", "3");
  await until(() => w.agent.isHolding("third") && told("the queue run failed") === 1);
  w.agent.release("third");
  await until(() => told("Open a PR") === 2);
  await w.sereno("approve", "queue-issue-3-");
  await until(() => told("Merge PR #4") === 1);

  const before = w.github.requests.length;
  const looks = () => w.github.requests.slice(before).filter(({ status }) => status);
  w.travel(HOUR);
  await until(() => looks().filter(({ route }) => route.endsWith("/events")).length >= 2);
  expect(new Set(looks().map(({ status }) => status))).toEqual(new Set([304]));

  w.remote.unlabel(2, READY);
  await w.remote.merge(4);
  w.travel(HOUR);
  const { stdout } = await queue;
  expect(stdout).toMatch(/-2-.*: done\n.*called off before its pull request. #2 is no longer labelled/);
  expect(stdout).toMatch(/-3-.*: done\n.*someone else merged PR #4/);
  expect([unwanted.assignees, merged.assignees, w.desktop().length]).toEqual([[], [], 4]);
});

const TRIAGE = `import { defineRoutine, z } from "sereno";
export default defineRoutine({
  name: "triage", version: 1, oncePerKey: true,
  options: z.object({ number: z.int().optional(), limit: z.int().default(1), label: z.string() }),
  key: ({ number }) => number && "issue " + number,
  async *queue({ github }, { label }) {
    while (label === "never");
    for (const { number } of await github.openIssues(label)) yield { number };
  },
  execute: (run, { number }) => run.report({ summary: "Read #" + number }),
});`;

test("a routine of your own is fed to the same loop, and one that never names a run cannot hang it", async () => {
  const w = await site({ repo: { routines: { triage: { label: "new" } } } });
  w.routine("triage", TRIAGE);
  for (const label of ["old", "new", "new"]) w.remote.addIssue({ labels: [label] });
  expect(await w.json("tick")).toMatchObject([{ status: "done", id: expect.stringContaining("triage-issue-2-") }]);

  w.configure({ repo: { routines: { triage: { label: "never", limits: { time: "1s" } } } } });
  const { exitCode, stderr } = await w.sereno("run", "triage", "app");
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("had named no run after 1s")]);
});
