// When a queue's failures stop it, and how the owner comes to hear of them once.
import { plural } from "../base/text.ts";
import { HOUR, hasPassed, timestamp } from "../base/time.ts";
import type { Home } from "../store/home.ts";
import type { Ending } from "../store/records/checkpoint.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";
import { isLive } from "./queues.ts";

const MOST_FAILURES = 3;
const LONGEST_UNTOLD_MS = 3 * HOUR;

/** The cause lay outside the run, or has a code, which names one that many runs share. The next would fail too. */
export function failedOnGround(ending: Ending | undefined): boolean {
  return ending?.status === "failed" && (ending.cause ?? ending.why?.code) !== undefined;
}

/** Takes in how one of its runs ended. Gives the runs whose failures its own stop now tells of. */
export function account(home: Home, queue: Queue, id: string, ending: Ending): string[] {
  queue.runs = queue.runs.filter((other) => other !== id);
  // What it merged may have unblocked others.
  queue.idleSince = undefined;
  if (ending.status === "done") Object.assign(queue, { failures: 0, untold: [] });
  if (ending.status !== "failed") return [];
  queue.failures += 1;
  if (failedOnGround(ending)) {
    queue.halted ??= ending.why && { ...ending.why, code: ending.why.code ?? id };
    return [];
  }
  const earlier = queue.untold.filter((run) => home.isOpen(run));
  queue.untold = [...earlier, ...(ending.tell ? [id] : [])];
  if (queue.failures < MOST_FAILURES || queue.halted) return [];
  const causes = [
    ...earlier.map((run) => [run, home.run(run).checkpoint.read().ending] as const),
    [id, ending] as const,
  ];
  queue.halted = {
    message: [
      `${plural(queue.failures, "run")} in a row failed.`,
      ...causes.map(([run, end]) => `${run}: ${end?.why?.message.split("\n")[0] ?? "since resumed"}`),
    ].join("\n"),
    remedy: "`sereno show` has the rest of each. Put the cause right, and start the queue again.",
    code: `queue:${queue.id}`,
  };
  return queue.untold;
}

/** A failure is not told while its queue goes straight on, since two more would make it part of one notice. */
export function isUntold(home: Home, run: RunStore): boolean {
  const { ending } = run.checkpoint.read();
  if (ending?.status !== "failed" || failedOnGround(ending)) return false;
  if (hasPassed(timestamp(Date.parse(ending.at) + LONGEST_UNTOLD_MS))) return false;
  return home.queues.read().some((queue) => [...queue.runs, ...queue.untold].includes(run.id) && isLive(home, queue));
}
