import { expect, test } from "vitest";
import type { Fault } from "../stand-ins/faults.ts";
import { DAY, HOUR, until } from "../support/world.ts";
import { MINUTE, type Night, quick, REVIEW, withNight, YEARLY } from "./rig/night.ts";
import { processesIn, signal } from "./rig/processes.ts";
import { LONG, some } from "./rig/scale.ts";

const FAULTS: Record<string, Fault> = {
  down: "down",
  slow: { slow: 1_500 },
  silent: "hang",
  "rate-limited for an hour": { retryAfter: 3_600 },
  "answering 503": { status: 503 },
  "cutting its answer off": "cut",
  "losing its answer": "lost",
};

/** Each call that is put at fault, and the half of the run in which it is made. */
const CALLS = [
  { service: "slack", on: "chat.postMessage", half: "night" },
  { service: "slack", on: "conversations.replies", half: "morning" },
  { service: "slack", on: "chat.update", half: "morning" },
  { service: "github", on: "POST /repos/*/*/pulls", half: "morning" },
  { service: "github", on: "POST /**/git-upload-pack", half: "night" },
  { service: "github", on: "POST /**/git-receive-pack", half: "morning" },
] as const;

/** One tick. A call that is met with silence has its time-out brought forward. */
async function tickThrough(n: Night, fault: Fault, calls: () => unknown[]) {
  n.plan({ hurry: fault === "hang" });
  let [hurried, isOver] = [0, false];
  const tick = n.sereno("tick").then((result) => {
    isOver = true;
    return result;
  });
  while (fault === "hang" && (await until(() => isOver || calls().length > hurried)) && !isOver) {
    hurried = calls().length;
    const ours = (await processesIn(n.root)).filter(({ command }) => /^\S+node \S+sereno\.js /.test(command));
    // The caller is the run's process if there is one, and else the tick.
    const caller = ours.find(({ command }) => command.includes(" execute ")) ?? ours[0];
    if (caller) signal(caller.pid, "SIGUSR2");
  }
  expect((await tick).all).not.toMatch(/not expected/);
  await n.noOrphans();
  n.plan();
}

async function expectPauseKept(n: Night, calls: () => unknown[]) {
  expect(calls()).toHaveLength(1);
  n.travel(55 * MINUTE);
  await n.sereno("tick");
  expect(calls()).toHaveLength(1);
  n.travel(5 * MINUTE);
}

const matrix = CALLS.flatMap((call) => Object.keys(FAULTS).map((state) => ({ ...call, state })));

test.for(some(matrix, 3))("$on, with $service $state", LONG, ({ service, on, half, state }) =>
  withNight({}, async (n) => {
    const fault = FAULTS[state];
    if (half === "morning") {
      await n.ask();
      n.approve();
    }
    const before = n[service].requestsTo(on).length;
    const calls = () => n[service].requestsTo(on).slice(before);
    const mend = n[service].faults.add({ on, fault });
    await tickThrough(n, fault, calls);
    expect(calls()[0]?.fault).toEqual(fault);
    mend();
    if (state.startsWith("rate-limited")) await expectPauseKept(n, calls);

    if (half === "night") return n.seeThrough();
    await n.tickUntil(n.isOver);
    await n.expectOneOfEach();
  }),
);

const registryMatrix = ["GET /left", "GET /left/-/**"].flatMap((on) =>
  // A download's time-out is the package manager's own, which cannot be brought forward.
  Object.keys(FAULTS).flatMap((state) => (state === "silent" && on !== "GET /left" ? [] : [{ on, state }])),
);

test.for(some(registryMatrix, 1))("$on, with the registry $state", LONG, ({ on, state }) =>
  withNight({ ...REVIEW, repo: {} }, async (n) => {
    const fault = FAULTS[state];
    const before = n.registry.requestsTo(on).length;
    const calls = () => n.registry.requestsTo(on).slice(before);
    const mend = n.registry.faults.add({ on, fault });
    await tickThrough(n, fault, calls);
    expect(calls()[0]?.fault).toEqual(fault);
    mend();
    if (state.startsWith("rate-limited") && on === "GET /left") await expectPauseKept(n, calls);

    await n.seeThrough();
    expect(n.runs()[0].reports[0].data).toMatchObject({ updates: [{ name: "left", to: "1.0.1" }] });
  }),
);

test("a reply that came in time counts, though the laptop wakes days later and has no network at first", LONG, () =>
  withNight({ repo: quick({ schedule: YEARLY }) }, async (n) => {
    await n.ask();
    n.approve();
    n.travel(3 * DAY);
    n.plan({ offline: true });
    await n.sereno("tick");
    expect(n.runs()[0].proposals).toMatchObject([{ status: "pending" }]);
    n.plan();
    await n.tickUntil(n.isOver);
    await n.expectOneOfEach();
  }),
);

const refusals: Record<string, (n: Night) => Promise<void>> = {
  async "a revoked Slack token"(n) {
    await refusedBySlack(n, n.slack.revoke(), /token_revoked|invalid_auth/);
  },
  async "an archived channel"(n) {
    n.slack.setChannel(n.slack.channel, { archived: true });
    await refusedBySlack(n, () => n.slack.setChannel(n.slack.channel, { archived: false }), /is_archived/);
  },
  async "a revoked GitHub token"(n) {
    await n.ask();
    const restore = n.github.revoke();
    n.approve();
    await n.tickUntil(n.isOver);
    expect(n.runs()).toMatchObject([{ status: "failed", proposals: [{ status: "failed" }] }]);
    expect(n.slack.messages.map(n.slack.textOf)).toEqual([expect.any(String), expect.stringContaining("GITHUB_TOKEN")]);
    await n.expectNothingLeft();
    restore();
    await n.sereno("resume");
    expect(n.runs()).toMatchObject([{ status: "done", proposals: [{ status: "applied" }] }]);
    expect(n.remote.pulls).toHaveLength(1);
  },
  async "a branch that already exists"(n) {
    await n.ask();
    await n.remote.commit(branchOf(n), { "theirs.txt": "Not sereno's.\n" });
    await expectStale(n, /already exists/);
  },
  async "a branch deleted between the push and the pull request"(n) {
    await n.ask();
    const mend = n.github.faults.add({ on: "POST /repos/*/*/pulls", fault: { status: 502 } });
    n.approve();
    await n.sereno("tick");
    mend();
    await n.remote.deleteBranch(branchOf(n));
    n.travel(HOUR);
    await expectStale(n, /deleted it/);
  },
  async "a deleted base"(n) {
    await n.ask();
    await n.remote.deleteBranch("main");
    await expectStale(n, /main is gone/);
  },
  async "a force-pushed base"(n) {
    await n.ask();
    await n.remote.forcePush("main", { "README.md": "Rewritten.\n" });
    await expectStale(n, /history was rewritten/);
  },
};

test.for(some(Object.keys(refusals), 2))("%s", LONG, (name) => withNight({}, refusals[name]));

const branchOf = (n: Night) => String(n.runs()[0].proposals[0].effect.branch);

async function refusedBySlack(n: Night, mend: () => void, cause: RegExp) {
  await n.sereno("tick");
  await n.sereno("tick");
  expect(n.desktop()).toEqual([expect.stringMatching(cause)]);
  const { work } = n.runs()[0];
  mend();
  await n.sereno("resume");
  n.approve();
  await n.tickUntil(n.isOver);
  expect(n.runs()).toMatchObject([{ status: "done", work }]);
  expect([n.slack.messages.length, n.remote.pulls.length]).toEqual([1, 1]);
}

async function expectStale(n: Night, reason: RegExp) {
  const branches = await n.remote.branches();
  n.approve();
  await n.tickUntil(n.isOver);
  expect(n.runs()).toMatchObject([{ status: "closed", proposals: [{ status: "stale" }] }]);
  expect(n.slack.messages.map(n.slack.textOf).at(-1)).toMatch(reason);
  expect([await n.remote.branches(), n.remote.pulls]).toEqual([branches, []]);
}
