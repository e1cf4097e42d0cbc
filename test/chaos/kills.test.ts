import { watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import type { WorldOptions } from "../support/world.ts";
import { type Night, quick, REVIEW, withNight } from "./rig/night.ts";
import { findPoints, sweep } from "./rig/points.ts";
import { signal } from "./rig/processes.ts";
import { dice, figure, LONG, progress, SEED, some, WHOLE } from "./rig/scale.ts";

const MOST_KILLS_IN_A_HALF = 15;

test("kill -9 before and after every durable write and every outward call", LONG, async () => {
  const { night, morning } = await findPoints({});
  const all = [...night, ...morning];
  for (const known of ["checkpoint.json", "report-1.json", "git update-ref", "chat.postMessage", "git-receive-pack"])
    expect(all.join()).toContain(known);

  expect(await sweep({}, { night: some(night, 3), morning: some(morning, 3) }, "kill")).toEqual([]);
  const calls = all.filter((point) => point.includes("the call")).length;
  figure(`${all.length} kills at fixed points: ${all.length - calls} around writes, ${calls} around calls`);
});

test("kill -9 just after the message, the push and the pull request have gone out", LONG, async () => {
  const after = (route: string) => `after the call ${route} #1`;
  const points = {
    night: [after("chat.postMessage")],
    morning: [after("POST /repos/owner/app/pulls"), after("POST /owner/app.git/git-receive-pack")],
  };
  expect(await sweep({}, points, "kill")).toEqual([]);
});

test("kill -9 at random moments", LONG, async () => {
  await killAtRandom("command", { repo: quick({ limits: { attempts: 100 } }) }, WHOLE ? 950 : 8);
});

test.runIf(WHOLE)("kill -9 at random moments of the review, in the sandbox", LONG, async () => {
  await killAtRandom("review", REVIEW, 50, 1_000);
});

async function killAtRandom(routine: string, options: WorldOptions, wanted: number, longestDelayMs = 60) {
  const roll = dice(SEED);
  const kills = { tick: 0, run: 0 };
  const broken: string[] = [];
  let runs = 0;
  for (; kills.tick + kills.run < wanted && broken.length < 5; runs++) {
    await withNight(options, async (n) => {
      async function harry(isThere: () => unknown) {
        for (let tries = 0; tries < Math.min(wanted / 2, MOST_KILLS_IN_A_HALF) && !isThere(); tries++) {
          const victim = await killOnce(n, 1 + roll(24), roll(longestDelayMs), roll(4) === 0);
          if (victim) kills[victim] += 1;
        }
        n.plan();
        await n.tickUntil(isThere);
      }
      await harry(n.isAsking);
      await n.expectNothingLeft();
      n.approve();
      await harry(n.isOver);
      await n.expectOneOfEach();
    }).catch((error) => broken.push(`run ${runs}: ${error.stack}`));
    progress(`${routine} run ${runs + 1}, after ${JSON.stringify(kills)} kills`, broken);
  }
  figure(`${routine}: ${kills.tick} kills of the tick and ${kills.run} of the run's process alone, over ${runs} runs`);
  expect(broken).toEqual([]);
}

/**
 * Kills from outside, a random time after a random write, so that the moments are spread over the work whatever the
 * machine's speed. Says whom it killed: nobody, if the tick ended first.
 */
async function killOnce(n: Night, fuse: number, delayMs: number, sparesTick: boolean) {
  n.plan({ fuse });
  const watcher = watch(n.folder);
  const lit = new Promise((resolve) => watcher.on("change", () => n.noted("fuse") && resolve(true)));
  const tick = n.sereno("tick");
  await Promise.race([tick, lit.then(() => sleep(delayMs))]);
  watcher.close();
  const writer = Number(n.noted("fuse") ?? tick.pid);
  const isRunKilled = sparesTick && writer !== tick.pid && signal(writer, "SIGKILL");
  if (!isRunKilled) tick.kill("SIGKILL");
  const ended = await tick;
  await n.noOrphans();
  if (isRunKilled) return "run";
  return ended.signal === "SIGKILL" ? "tick" : undefined;
}
