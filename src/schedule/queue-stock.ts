// What a queue makes of its runs' ends: whether it goes on, and what the owner is told.
import { Problem } from "../base/problem.ts";
import { plural } from "../base/text.ts";
import { timestamp } from "../base/time.ts";
import { raise } from "../notify/alerts.ts";
import type { Context, Home } from "../store/home.ts";
import type { Queue } from "../store/records/queue.ts";
import { account, endingOf, hasRecovered } from "./queue-failures.ts";
import { isLive, isSameWork, waitsForPerson, wantsMore } from "./queues.ts";

const MISSED_SHOWN = 10;

/** Takes in the runs that have ended, stops if the ground has failed, and ends the queue when it has no more to do. */
export function takeStock(context: Context, id: string): Queue | undefined {
  const { home } = context;
  return amend(home, id, (queue, all) => {
    tellOfMissed(context, queue);
    const covered = queue.runs.flatMap((run) => {
      const ending = endingOf(home.run(run));
      return ending ? account(home, queue, run, ending) : [];
    });
    const { halted, asked, forever, idleSince, trouble } = queue;
    if (halted) {
      for (const other of all) if (isLive(home, other) && isSameWork(other, queue)) other.halted ??= halted;
      // Under the cause's own code, so that this and the failed run's notice are one message.
      const title = `${queue.repo.name}: the ${queue.routine} stopped`;
      const remedy = `${halted.remedy} It takes nothing more until it is next started, by hand or on its schedule.`;
      raise(context, title, new Problem(halted.message, remedy), halted.code ?? `queue:${id}`);
    }
    for (const run of covered)
      home.run(run).checkpoint.update(({ ending }) => ending && Object.assign(ending, { tell: false }));
    if (idleSince || !wantsMore(queue) || hasRecovered(home, queue)) queue.untold = [];
    const runs = queue.runs.map((run) => home.run(run));
    const isDrained = !wantsMore(queue) || (!forever && idleSince !== undefined && !trouble);
    // Told to end, it sees its issue as far as it can go without a person. The next tick does the rest.
    const isOver = halted
      ? !runs.some((run) => run.isRunning())
      : asked
        ? runs.every(waitsForPerson)
        : isDrained && runs.length === 0;
    if (isOver) queue.endedAt ??= timestamp();
  });
}

function tellOfMissed(context: Context, queue: Queue): void {
  const { id, repo, routine, missed = [] } = queue;
  if (missed.length === 0) return;
  const periods = missed.length > MISSED_SHOWN ? `${missed[0]} to ${missed.at(-1)}` : missed.join(", ");
  const problem = new Problem(
    `It did not run for ${periods}: the machine was off or asleep, or sereno was not started.`,
    "Nothing is lost: it is taking what waits now.",
  );
  raise(context, `${repo.name}: the ${routine} missed ${plural(missed.length, "period")}`, problem, `missed:${id}`);
  queue.missed = undefined;
}

export function amend(home: Home, id: string, change: (queue: Queue, all: Queue[]) => unknown): Queue | undefined {
  return home.queues.update((queues) => {
    const queue = queues.find((found) => found.id === id);
    if (queue) change(queue, queues);
    return queue;
  });
}
