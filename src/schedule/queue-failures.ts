// When a queue's failures stop it, and how the owner comes to hear of them once.
import { plural } from "../base/text.ts";
import { HOUR, hasPassed, timestamp } from "../base/time.ts";
import { unlessDamaged } from "../store/document.ts";
import type { Home } from "../store/home.ts";
import type { Ending } from "../store/records/checkpoint.ts";
import { isBookkeeping } from "../store/records/proposal.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";
import { isLive } from "./queues.ts";

const MOST_FAILURES = 3;
const LONGEST_UNTOLD_MS = HOUR;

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

/** Whether its work has got as far as a proposal since the failures that wait, which shows that the ground holds. */
export function hasRecovered(home: Home, { runs, untold }: Queue): boolean {
  const failedAt = untold
    .map((id) => endingOf(home.run(id))?.at ?? "")
    .sort()
    .at(-1);
  if (failedAt === undefined) return false;
  return runs
    .flatMap((id) => home.run(id).proposals.read())
    .some((proposal) => !isBookkeeping(proposal) && proposal.createdAt > failedAt);
}

/** A failure is not told while its queue goes straight on, since two more would make it part of one notice. */
export function isUntold(home: Home, run: RunStore): boolean {
  const { ending } = run.checkpoint.read();
  if (ending?.status !== "failed" || failedOnGround(ending)) return false;
  if (hasPassed(timestamp(Date.parse(ending.at) + LONGEST_UNTOLD_MS))) return false;
  return home.queues.read().some((queue) => [...queue.runs, ...queue.untold].includes(run.id) && isLive(home, queue));
}

/** A damaged run stops only itself, and the pass tells of it. */
export function endingOf(run: RunStore): Ending | undefined {
  return unlessDamaged(
    () => {
      run.proposals.read();
      return run.checkpoint.read().ending;
    },
    ({ message, remedy }) => ({ status: "failed", at: timestamp(), why: { message, remedy } }),
  );
}
