// The records of queues, and what follows from them. The global `crypto` loads on first use, which an idle tick never makes.
import { isWaitOver, MINUTE, timestamp } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import { identityOf } from "../config/repo.ts";
import { isRunnable } from "../engine/runnable.ts";
import { unlessDamaged } from "../store/document.ts";
import type { Home } from "../store/home.ts";
import { isHeld, type Lock, tryLock } from "../store/lock.ts";
import type { SeriesEntry } from "../store/records/home.ts";
import { isBookkeeping } from "../store/records/proposal.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";

export const SLOTS = 3;
const LOOK_AGAIN_MS = 10 * MINUTE;

export type Work = Pick<Job, "repo" | "routine">;
export type Settings = Pick<Queue, "owner" | "trigger" | "period" | "due" | "missed" | "limit" | "forever">;

export function isSameWork(one: Work, other: Work): boolean {
  return one.routine === other.routine && identityOf(one.repo) === identityOf(other.repo);
}

export function newQueue({ repo, routine, options }: Job, settings: Settings): Queue {
  const id = crypto.randomUUID().slice(0, 8);
  const progress = { taken: 0, runs: [], failures: 0, untold: [] };
  return { id, repo, routine, options, ...settings, ...progress, createdAt: timestamp() };
}

/** What a restart goes on with: the same settings, count and runs. */
export function successorOf(queue: Queue): Queue {
  const { asked, endedAt, idleSince, slot, ...kept } = queue;
  return { ...kept, id: crypto.randomUUID().slice(0, 8) };
}

/** A period has one queue, which takes the place of the one before. That one's runs go on without it. */
export function openScheduled(home: Home, queue: Queue): void {
  home.prepare();
  home.queues.update((queues) => {
    const earlier = queues.filter((other) => other.trigger === "schedule" && isSameWork(other, queue));
    if (earlier.some(({ period }) => period === queue.period)) return;
    queues.splice(0, queues.length, ...queues.filter((other) => !earlier.includes(other)), queue);
  });
}

/** A job's scheduled queue, as the entry that tells the schedule that its period is served. */
export function servedByQueue(home: Home, job: Job): SeriesEntry[] {
  return home.queues
    .read()
    .filter((queue) => queue.trigger === "schedule" && isSameWork(queue, job))
    .map(({ id, period, due, createdAt, trigger }) => ({ id, period, slot: due, createdAt, trigger, successor: 0 }));
}

const slotPath = (home: Home, slot: number): string => home.at("locks", `queue-${slot}`);

export function holdsSlot(home: Home, { slot }: Queue): boolean {
  return slot !== undefined && isHeld(slotPath(home, slot));
}

/** One that was started by hand ends with its process. */
export function isLive(home: Home, queue: Queue): boolean {
  return !queue.endedAt && (queue.trigger === "schedule" || holdsSlot(home, queue));
}

/** Saves the queue in a free slot. Undefined if there is none, or another process has this queue. */
export function takeSlot(home: Home, queue: Queue): Lock | undefined {
  home.prepare();
  return home.queues.update((queues) => {
    for (const other of queues) if (!holdsSlot(home, other)) other.slot = undefined;
    const saved = queues.find(({ id }) => id === queue.id) ?? queue;
    if (saved.slot !== undefined && queues.includes(saved)) return undefined;
    for (let slot = 1; slot <= SLOTS; slot++) {
      const lock = tryLock(slotPath(home, slot));
      if (!lock) continue;
      const others = queues.filter((other) => other !== saved && (other.trigger === "schedule" || other.slot));
      queues.splice(0, queues.length, ...others, { ...saved, slot });
      return lock;
    }
    return undefined;
  });
}

/** The open runs of its routine and repository, and those that they started, but for those that another queue by hand sees to. */
export function runsWithin(home: Home, queue: Queue): RunStore[] {
  const others = home.queues
    .read()
    .filter((other) => other.id !== queue.id && other.trigger === "hand" && isLive(home, other));
  const ours = new Set(
    home
      .series(queue.repo, queue.routine)
      .read()
      .map(({ id }) => id),
  );
  return home.openRuns().filter((run) => {
    if (others.some(({ runs }) => runs.includes(run.id))) return false;
    const isOfItsWork = (): boolean => {
      const { repo, routine, askedBy = routine } = run.checkpoint.read();
      return isSameWork({ repo, routine: askedBy }, queue);
    };
    return ours.has(run.id) || unlessDamaged(isOfItsWork, () => false);
  });
}

/** It holds up the next until it has put something to a person, and again whenever it has work to do. */
export function isAtWork(run: RunStore): boolean {
  if (run.checkpoint.read().ending) return false;
  const proposals = run.proposals.read();
  return isRunnable(run) || proposals.every(isBookkeeping) || proposals.some(({ status }) => status === "approved");
}

/** Its queue's slot is its place, so it takes none of the home's. */
export function isQueued(home: Home, { id }: RunStore): boolean {
  return home.queues.read().some((queue) => queue.runs.includes(id) && isLive(home, queue));
}

export function waitsForPerson(run: RunStore): boolean {
  return run.proposals.read().some(({ status }) => status === "pending");
}

export function wantsMore({ asked, halted, limit, taken }: Queue): boolean {
  return !asked && !halted && (limit === undefined || taken < limit);
}

export function nextLookOf({ idleSince }: Queue): string | undefined {
  return idleSince && timestamp(Date.parse(idleSince) + LOOK_AGAIN_MS);
}

export function isLookDue(queue: Queue): boolean {
  const nextLook = nextLookOf(queue);
  return !queue.idleSince || !nextLook || isWaitOver(queue.idleSince, nextLook);
}
