import { isWaitOver } from "../base/time.ts";
import { isSettled, wentUnanswered } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";

/** New, interrupted, decided, or at its stored time. */
export function isRunnable(run: RunStore): boolean {
  const { ending, waiting } = run.checkpoint.read();
  if (ending) return false;
  if (!waiting || (waiting.wakeAt && isWaitOver(waiting.since, waiting.wakeAt))) return true;
  return run.proposals
    .read()
    .some((proposal) => waiting.proposals.includes(proposal.name) && isSettled(proposal) && !wentUnanswered(proposal));
}
