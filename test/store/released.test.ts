// The homes in test/fixtures were written by the release that brought in their format. They are never made again.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPROVER, DAY, ROOT, world } from "../support/index.ts";

test("a home in format 1 opens whole, and its waiting proposal can still be decided", async () => {
  const w = await world();
  cpSync(join(ROOT, "test/fixtures/home-format-1"), w.home, { recursive: true });
  const runs = (await w.json("runs")).toReversed();
  expect(
    runs.map(({ routine, status, proposals }) => [routine, status, ...proposals.map((each) => each.status)]),
  ).toEqual([
    ["review", "done", "applied"],
    ["command", "closed", "expired"],
    ["command", "failed"],
    ["command", "waiting", "pending"],
  ]);
  expect(await w.json("show", runs[0].id)).toMatchObject({
    report: { data: { updates: [{ name: "left", from: "1.0.0", to: "1.0.1" }] } },
    checks: [{ command: "npm test", exitCode: 0 }],
    proposals: [{ decision: { by: APPROVER, via: "reply" }, result: { number: 1 } }],
  });
  expect((await w.sereno("replay", runs[0].id)).stdout).toMatch(/Approved by .* in a Slack reply[\s\S]*Opened PR #1/);

  w.travel(Date.parse(runs[3].createdAt) + DAY / 2 - Date.now());
  expect(await w.json("status")).toMatchObject({ alerts: [{ runs: [runs[2].id] }], pauses: [{ repo: "app" }] });
  expect(await w.json("reject", runs[3].id)).toMatchObject({ proposals: [{ status: "rejected" }] });
  expect(readdirSync(w.home, { recursive: true }).filter((name) => name.endsWith(".damaged"))).toEqual([]);
});

test("so does one with agents' calls, a grant, a queue and a stage's files", async () => {
  const w = await world();
  cpSync(join(ROOT, "test/fixtures/home-format-1-agents"), w.home, { recursive: true });
  const [grant] = await w.json("grant");
  expect(grant).toMatchObject({ routine: "queue", uses: [{ proposal: "pr" }, { proposal: "round-1/merge" }] });
  expect(await w.json("queue", "--status")).toEqual({ queues: [] });
  const issue = await w.json("show", "queue-issue-1");
  expect(issue).toMatchObject({ status: "done", report: { data: { issue: 1, state: "PR #2 is merged" } } });
  expect(issue.agents.map(({ cost }) => cost)).toEqual([0.01, 0.01, 0.01]);
  expect((await w.sereno("replay", issue.id)).stdout).toContain(`through a grant (${grant.id})`);

  const work = await w.json("work", "status", "priority");
  expect(work.stages.map(({ status }) => status)).toEqual(["waiting", "pending", "pending", "pending", "pending"]);
  expect(work.proposals).toMatchObject([{ status: "pending", effect: { kind: "sign" } }]);
  expect(await w.json("status")).toMatchObject({ alerts: [] });
});
