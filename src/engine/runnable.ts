import { isWaitOver } from "../base/time.ts";
import { isReleased } from "../store/records/checkpoint.ts";
import { isSettled, wentUnanswered } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";

/** New, interrupted, decided, or at its stored time. */
export function isRunnable(run: RunStore): boolean {
  const checkpoint = run.checkpoint.read();
  const { ending, waiting } = checkpoint;
  if (ending) return false;
  if (!waiting || (waiting.wakeAt && isWaitOver(waiting.since, waiting.wakeAt))) return true;
  if (waiting.held && isReleased(checkpoint, waiting.held.name)) return true;
  return run.proposals
    .read()
    .some((proposal) => waiting.proposals.includes(proposal.name) && isSettled(proposal) && !wentUnanswered(proposal));
}
