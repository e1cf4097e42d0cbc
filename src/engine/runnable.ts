import { isWaitOver } from "../base/time.ts";
import type { Home } from "../store/home.ts";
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

/** Last night's answer may still be in a thread that could not be read, and tonight's run must not choose without it. */
export function awaitsPredecessor(home: Home, run: RunStore): boolean {
  const { predecessor, start } = run.checkpoint.read();
  return (
    !start &&
    predecessor !== undefined &&
    home.isOpen(predecessor) &&
    !home.run(predecessor).proposals.read().every(isSettled)
  );
}
