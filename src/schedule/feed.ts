// The part of a pass that gives the loop keyed runs, one after another.
import { asProblem, Outage } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import { raise } from "../notify/alerts.ts";
import type { Context, Home } from "../store/home.ts";
import type { Lock } from "../store/lock.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";
import { toFault } from "../store/tries.ts";
import { pauseAt } from "./pauses.ts";
import { endingOf } from "./queue-failures.ts";
import { amend, takeStock } from "./queue-stock.ts";
import { isAtWork, isLive, isLookDue, isSameWork, takeSlot, waitsForPerson, wantsMore } from "./queues.ts";

/** Takes the first run that the queue's routine names and nobody has had. False if there was none. */
export type Taker = (context: Context, queue: Queue) => Promise<boolean>;

/** The slots that this process holds for scheduled queues, each while that queue has work. */
const slots = new Map<string, Lock>();

/** Sees to the queue `own`, whose slot the caller holds, or else to the scheduled ones. Gives the runs that they have let go. */
export async function feed(context: Context, takeNext: Taker, own: string | undefined): Promise<RunStore[]> {
  const { home } = context;
  const isOurs = ({ id, trigger, endedAt }: Queue): boolean => !endedAt && (own ? id === own : trigger === "schedule");
  const held = (): string[] =>
    home.queues
      .read()
      .filter(isOurs)
      .flatMap(({ runs, untold }) => [...runs, ...untold]);
  const before = held();
  const busy = new Set<string>();
  for (const { id } of home.queues.read().filter(isOurs)) {
    let queue = takeStock(context, id);
    if (queue && isReadyForNext(home, queue) && (own || holdSlot(home, queue))) {
      await look(context, takeNext, queue);
      queue = takeStock(context, id);
    }
    if (queue?.runs.some((run) => isAtWork(home.run(run)))) busy.add(id);
  }
  for (const [id, lock] of slots) if (!busy.has(id) && slots.delete(id)) lock.release();
  const after = held();
  return before.filter((id) => !after.includes(id) && home.isOpen(id)).map((id) => home.run(id));
}

function holdSlot(home: Home, queue: Queue): boolean {
  const lock = slots.get(queue.id) ?? takeSlot(home, queue);
  if (lock) slots.set(queue.id, lock);
  return lock !== undefined;
}

function isReadyForNext(home: Home, queue: Queue): boolean {
  if (queue.trigger === "schedule" && pauseAt(home.pauses.read(), timestamp(), queue.repo)) return false;
  return !queue.endedAt && wantsMore(queue) && isLookDue(queue) && !queue.runs.some((id) => isAtWork(home.run(id)));
}

async function look(context: Context, takeNext: Taker, queue: Queue): Promise<void> {
  const { home } = context;
  try {
    if (adopt(home, queue.id) || (await takeNext(context, queue))) return;
    amend(home, queue.id, (saved) => Object.assign(saved, { idleSince: timestamp(), trouble: undefined }));
  } catch (error) {
    const problem = asProblem(error);
    if (problem.code === "disk") throw problem;
    // A night, or a queue that runs for ever, outlasts an outage.
    const waits = problem instanceof Outage && (queue.forever || queue.trigger === "schedule" || queue.runs.length > 0);
    const fault = toFault(problem);
    amend(home, queue.id, (saved) =>
      Object.assign(saved, waits ? { idleSince: timestamp(), trouble: fault } : { halted: fault }),
    );
    if (waits && queue.trouble)
      raise(
        context,
        `${queue.repo.name}: the ${queue.routine} cannot look for work`,
        problem,
        problem.code ?? queue.id,
      );
  }
}

/** Work that a dead queue left comes before new work. */
function adopt(home: Home, id: string): boolean {
  return home.queues.update((queues) => {
    const queue = queues.find((found) => found.id === id);
    const held = new Set(queues.filter((other) => isLive(home, other)).flatMap(({ runs }) => runs));
    const orphan = home.openRuns().find((run) => {
      if (!queue || held.has(run.id) || endingOf(run)) return false;
      return isSameWork(run.checkpoint.read(), queue) && !waitsForPerson(run);
    });
    if (!queue || !orphan) return false;
    for (const other of queues) other.runs = other.runs.filter((run) => run !== orphan.id);
    Object.assign(queue, { runs: [...queue.runs, orphan.id], taken: queue.taken + 1 });
    return true;
  });
}
