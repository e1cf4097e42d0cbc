// The clock, the config or the routine changes under a run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR, until, write } from "../support/world.ts";
import { type Night, quick, withNight } from "./rig/night.ts";
import { processesIn, signal } from "./rig/processes.ts";
import { LONG, some } from "./rig/scale.ts";

const routine = (version: number) => `
import { defineRoutine, openPullRequest } from "sereno";
export default defineRoutine({
  name: "own",
  version: ${version},
  async execute(run) {
    const change = await run.change("edit", "Add a note", (tree) => tree.exec("echo ${version} > note.txt"));
    await run.check("verify", change);
    await run.report({ summary: "A note" });
    await run.propose("pr", { effect: openPullRequest(change), risk: "None" });
  },
});`;

const changes: Record<string, (n: Night) => Promise<void>> = {
  async "the clock jumps forward a month and back a day"(n) {
    await n.ask();
    n.travel(30 * DAY);
    await n.ask();
    n.travel(-DAY);
    await n.sereno("tick");
    expect(n.runs()).toMatchObject([{ proposals: [{ status: "expired" }] }, { proposals: [{ status: "pending" }] }]);
    const { id, checkpoint } = n.runs()[1];
    expect(checkpoint.missed).toHaveLength(29);
    expect((await n.sereno("approve", id)).exitCode).toBe(0);
    n.travel(DAY);
    await n.sereno("tick");
    expect([n.runs().length, n.remote.pulls.length]).toEqual([2, 1]);
  },
  async "the clock is a month fast for one tick"(n) {
    n.configure({ repo: quick({ command: "true" }) });
    for (const days of [30, -30, 28, 1]) {
      n.travel(days * DAY);
      await n.sereno("tick");
    }
    expect(n.runs().map(({ status }) => status)).toEqual(["done", "done", "done", "done"]);
  },
  async "the zone changes while a proposal waits"(n) {
    await n.ask();
    // It is noon in the world's zone, so eleven hours west is before 02:00, and in the period before.
    const behind = new Date().getUTCHours() - 12;
    for (const hours of [behind + 11, behind - 8].map((to) => Math.max(-14, Math.min(12, to)))) {
      n.configure({ config: { timezone: `Etc/GMT${hours < 0 ? "" : "+"}${hours}` } });
      expect((await n.sereno("tick")).exitCode).toBe(0);
    }
    await n.seeThrough();
  },
  async "the schedule changes while a proposal waits"(n) {
    await n.ask();
    for (const schedule of ["0 3 * * *", "0 23 * * *", "manual"]) {
      n.configure({ repo: quick({ schedule }) });
      expect((await n.sereno("tick")).exitCode).toBe(0);
    }
    await n.seeThrough();
  },
  async "the routine's version changes while a proposal waits"(n) {
    n.configure({ repo: { routines: { own: {} } } });
    n.routine("own", routine(1));
    await n.ask();
    n.routine("own", routine(2));
    await n.sereno("tick");
    n.approve();
    await n.tickUntil(n.isOver);
    expect(n.runs()).toMatchObject([{ checkpoint: { version: 1 }, proposals: [{ status: "applied" }] }]);
    expect(await n.remote.git("show", `${n.runs()[0].proposals[0].effect.branch}:note.txt`)).toMatch(/^1\s*$/);
    expect([n.slack.messages.length, n.remote.pulls.length]).toEqual([1, 1]);
  },
  async "every process is stopped for an hour in the middle of a check"(n) {
    const [begun, go] = [join(n.root, "begun"), join(n.root, "go")];
    n.configure({ repo: { checks: [`touch ${begun}; until test -f ${go}; do sleep 0.1; done`] } });
    const tick = n.sereno("tick");
    await until(() => existsSync(begun));
    const stopped = await processesIn(n.root);
    for (const { pid } of stopped) signal(pid, "SIGSTOP");
    n.travel(HOUR);
    const other = await n.sereno("tick");
    for (const { pid } of stopped) signal(pid, "SIGCONT");
    write(go, "");
    expect([other.exitCode, (await tick).exitCode]).toEqual([0, 0]);
    // The routine's limit is half an hour.
    await n.seeThrough();
    expect(n.runs()[0].spent.attempts).toBe(1);
  },
  async "the tick is stopped for an hour while GitHub opens the pull request"(n) {
    await n.ask();
    n.approve();
    const tick = n.sereno("tick");
    const stopped = new Promise((resolve) =>
      n.github.after(({ route }) => /^POST .*pulls$/.test(route) && resolve(tick.kill("SIGSTOP"))),
    );
    await stopped;
    n.travel(HOUR);
    await n.sereno("tick");
    tick.kill("SIGCONT");
    await tick;
    await n.tickUntil(n.isOver);
    await n.expectOneOfEach();
  },
};

test.for(some(Object.keys(changes), 2))("%s", LONG, (name) => withNight({}, changes[name]));
