// Faults that users of other schedulers and approval bots have reported.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPROVER, DAY, until, write } from "../support/world.ts";
import { type Night, quick, withNight, YEARLY } from "./rig/night.ts";
import { LONG } from "./rig/scale.ts";

async function killedAt(n: Night, point: string, ...command: string[]) {
  n.plan({ point });
  expect((await n.sereno(...command)).signal).toBe("SIGKILL");
  await n.noOrphans();
  n.plan();
}

test('a crash between "mark the night done" and "start it" does not lose the night', LONG, () =>
  withNight({}, async (n) => {
    await killedAt(n, "after loop writes command.json #1", "tick");
    expect(n.runs()).toEqual([]);
    await n.ask();
    expect(n.runs()).toMatchObject([{ checkpoint: { missed: [] }, proposals: [{ status: "pending" }] }]);
  }),
);

test.for([
  { fault: "waking does not replay every missed tick", nights: 7 },
  { fault: "the scheduler does not give up after 100 misses", nights: 150 },
])("$fault", LONG, ({ nights }) =>
  withNight({ repo: quick({ command: "true" }), github: false }, async (n) => {
    await n.sereno("tick");
    n.travel(nights * DAY);
    await n.sereno("tick");
    await n.sereno("tick");
    expect(n.runs().map(({ status, checkpoint }) => [status, checkpoint.missed.length])).toEqual([
      ["done", 0],
      ["done", nights - 1],
    ]);
    expect(n.slack.messages.map(n.slack.textOf)).toEqual([expect.stringMatching(/missed/i)]);
  }),
);

test("a restart does not kill the buttons", LONG, () =>
  withNight({}, async (n) => {
    const { child } = await n.serve();
    await until(n.isAsking);
    child.kill("SIGKILL");
    await child;
    await n.serve();
    await n.slack.click(n.slack.messages[0], "Approve", APPROVER);
    await until(n.isOver);
    expect(n.runs()[0].proposals).toMatchObject([{ status: "applied", decision: { via: "slack" } }]);
    expect([n.slack.messages.length, n.remote.pulls.length]).toEqual([1, 1]);
  }),
);

test("an approval is not reused for a changed plan", LONG, () =>
  withNight({}, async (n) => {
    await n.ask();
    const [{ id, folder }] = n.runs();
    n.approve();
    await killedAt(n, "after loop writes proposals.json #1", "tick");
    const path = join(folder, "proposals.json");
    write(path, readFileSync(path, "utf8").replace(`"branch": "sereno/${id}"`, '"branch": "release"'));
    await n.tickUntil(n.isOver);
    expect(n.runs()[0].proposals).toMatchObject([{ status: "failed", decision: { verdict: "approve" } }]);

    await n.sereno("run", "command", "app", "--again", "--set", "command=echo other > note.txt");
    expect(n.runs()[1].proposals).toMatchObject([{ status: "pending" }]);
    await n.expectNothingLeft();
  }),
);

test("resuming a rejected run does not count as approval", LONG, () =>
  withNight({}, async (n) => {
    await n.ask();
    const [{ id }] = n.runs();
    await killedAt(n, "after loop writes proposals.json #1", "reject", id);
    n.approve();
    await n.sereno("resume", id);
    await n.sereno("resume", id);
    expect(n.runs()).toMatchObject([{ status: "done", proposals: [{ status: "rejected" }] }]);
    await n.expectNothingLeft();
  }),
);

test("an approval that was recorded makes the run go on, though the approver's process died", LONG, () =>
  withNight({}, async (n) => {
    await n.ask();
    await killedAt(n, "after loop writes proposals.json #1", "approve", n.runs()[0].id);
    expect(n.runs()[0].proposals).toMatchObject([{ status: "approved" }]);
    await n.sereno("tick");
    await n.expectOneOfEach();
  }),
);

test("an expired request does not stay pending", LONG, () =>
  withNight({ repo: quick({ schedule: YEARLY }) }, async (n) => {
    await n.ask();
    n.travel(DAY);
    n.approve();
    await n.sereno("tick");
    expect(n.runs()).toMatchObject([{ status: "closed", isOpen: false, proposals: [{ status: "expired" }] }]);
    expect(n.slack.messages.map(n.slack.buttonsOf)).toEqual([[]]);
    await n.expectNothingLeft();
  }),
);

test("retries do not refill the budget", LONG, () =>
  withNight({ repo: quick({ limits: { attempts: 2 } }), github: false }, async (n) => {
    const spent: number[] = [];
    for (const _ of [1, 2]) {
      await killedAt(n, "before run writes work.json #1", "tick");
      spent.push(n.runs()[0].spent.attempts);
    }
    expect(spent).toEqual([1, 2]);
    await n.sereno("tick");
    expect((await n.sereno("resume", n.runs()[0].id)).all).toContain("each of its 2 attempts");
    expect(n.runs()).toMatchObject([{ status: "failed", spent: { attempts: 2 }, work: { steps: [] } }]);
  }),
);
