// The points of a full run at which a fault can strike: each side of every durable write and every outward call.
import { join } from "node:path";
import { expect } from "vitest";
import type { Call } from "../../stand-ins/faults.ts";
import { type WorldOptions, write } from "../../support/world.ts";
import { type Night, withNight } from "./night.ts";
import { progress } from "./scale.ts";

/** A run is two ticks: the night's, up to the message, and the morning's, from the reply to the edited message. */
export interface Halves<T> {
  night: T;
  morning: T;
}

/** Calls `listener` on each side of every request, with a name that is the same in every world. */
function onCalls(n: Night, listener: (point: string) => unknown) {
  const seen: string[] = [];
  const hook = (side: string) => (call: Call) => {
    seen.push(`${side} the call ${call.route}`);
    return listener(numbered(seen).at(-1) ?? "");
  };
  const removers = [n.slack, n.github, n.registry].flatMap((service) => [
    service.before(hook("before")),
    service.after(hook("after")),
  ]);
  return () => removers.map((remove) => remove());
}

function numbered(points: string[]) {
  return points.map((point, index) => `${point} #${points.slice(0, index + 1).filter((p) => p === point).length}`);
}

/** The dry pass. */
export function findPoints(options: WorldOptions): Promise<Halves<string[]>> {
  return withNight(options, async (n) => {
    async function watchTick() {
      const calls: string[] = [];
      const stop = onCalls(n, (point) => void calls.push(point));
      n.plan();
      await n.sereno("tick");
      stop();
      // The time spent is also saved once a second, and how often that comes depends on the machine.
      const writes = numbered(n.noted("trace")?.trim().split("\n") ?? []);
      return [...writes.filter((point) => !/spent\.json #(?![12]$)/.test(point)), ...calls];
    }
    const night = await watchTick();
    n.approve();
    const morning = await watchTick();
    await n.expectOneOfEach();
    return { night, morning };
  });
}

/** One tick, in which the fault strikes at that point. */
async function strike(n: Night, point: string, act: "kill" | "fill") {
  n.plan({ point, act });
  let isHit = false;
  const tick = n.sereno("tick");
  const stop = onCalls(n, async (reached) => {
    if (reached !== point) return;
    isHit = tick.kill("SIGKILL");
    await tick;
    return "drop";
  });
  const { all } = await tick;
  stop();
  expect(isHit || n.noted("hit") !== undefined, `${point} was reached`).toBe(true);
  expect(all).not.toMatch(/not expected|^\s+at /m);
  await n.noOrphans();
  n.plan();
  if (act === "fill") dismissAlarm(n, all);
}

/** A full disk is rightly told in a notice of its own, which is then put aside so that the rest can be counted. */
function dismissAlarm(n: Night, printed: string) {
  expect(printed).toContain("Free some disk space");
  for (const message of n.slack.messages.filter((said) => n.slack.textOf(said).includes("ENOSPC")))
    n.slack.deleteMessage(message);
  write(join(n.root, "desktop.log"), "");
}

/** Each run takes one point from each half, since the first half always ends in the same state. Gives what broke. */
export async function sweep(options: WorldOptions, { night, morning }: Halves<string[]>, act: "kill" | "fill") {
  const broken: string[] = [];
  for (let index = 0; index < Math.max(night.length, morning.length); index++) {
    await withNight(options, async (n) => {
      if (night[index]) await strike(n, night[index], act);
      await n.ask();
      await n.expectNothingLeft();
      n.approve();
      if (morning[index]) await strike(n, morning[index], act);
      await n.tickUntil(n.isOver);
      await n.expectOneOfEach();
    }).catch((error) => broken.push(`${night[index]}, ${morning[index]}: ${error.stack}`));
    progress(`${act} at ${night[index]}, then at ${morning[index]}`, broken);
  }
  return broken;
}
