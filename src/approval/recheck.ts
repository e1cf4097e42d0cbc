// Work on an issue goes stale without waiting for an answer, so that the issue is given back or its pull request repaired.
import { Problem } from "../base/problem.ts";
import { MINUTE, timestamp } from "../base/time.ts";
import { gitHubOf } from "../github/connect.ts";
import type { Context } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import { Stale } from "./effects/kind.ts";
import { rowOf } from "./effects/table.ts";
import { close } from "./states.ts";

/** When this process last asked about each run. A queue passes every second. */
const askedAt = new Map<string, number>();

/** It costs conditional requests only. The caller holds the errand lock. */
export async function recheckWaiting(context: Context, run: RunStore): Promise<void> {
  const waiting = run.proposals.read().filter(({ status, effect }) => status === "pending" && effect.mandate);
  if (waiting.length === 0 || !isTimeToAsk(run.id)) return;
  const { repo, start } = run.checkpoint.read();
  const github = start && gitHubOf(context, repo, start);
  if (!github) return;
  for (const proposal of waiting) {
    const { row, effect } = rowOf(proposal.effect);
    try {
      await row.recheck?.(effect, github);
    } catch (error) {
      if (error instanceof Stale) markStale(run, proposal.name, error.message);
      // The precondition still guards the effect, and tells of whatever is wrong with GitHub.
      else if (!(error instanceof Problem)) throw error;
    }
  }
}

function markStale(run: RunStore, name: string, reason: string): void {
  run.proposals.update((proposals) => {
    const saved = proposals.find((found) => found.name === name);
    if (saved) close(saved, { at: timestamp(), status: "stale", reason });
  });
}

function isTimeToAsk(run: string): boolean {
  for (const [id, at] of askedAt) if (Math.abs(Date.now() - at) >= MINUTE) askedAt.delete(id);
  if (askedAt.has(run)) return false;
  askedAt.set(run, Date.now());
  return true;
}
