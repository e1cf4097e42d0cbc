// A claim lasts as long as its run. Its undo is worked out from the records on every pass, so no kill can lose it.
import { digest } from "../base/digest.ts";
import { timestamp } from "../base/time.ts";
import { isSettled, type Proposal, type StoredEffect } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { rowOf } from "./effects/table.ts";

const TAKE_AGAIN = "take-again";

export function isUndo({ kind, undo }: StoredEffect): boolean {
  return kind === "assign" && undo === true;
}

/** What an ended run must still give back, or a resumed one take again. */
export function claimsDue(proposals: Proposal[], isOver: boolean): Proposal[] {
  const claims = proposals.filter(({ effect }) => effect.kind === "assign");
  return [...new Map(claims.map((claim) => [claim.effect.issue, claim])).values()].filter((last) => {
    // One that was begun and never finished may have happened.
    const mayHold = !isUndo(last.effect) && last.applying !== undefined && last.status !== "stale";
    return isSettled(last) && (isOver ? mayHold : isUndo(last.effect));
  });
}

/** Saves those as approved proposals, and gives them. */
export function keepClaims(run: RunStore): Proposal[] {
  const due = (): Proposal[] => claimsDue(run.proposals.read(), run.checkpoint.read().ending !== undefined);
  if (due().length === 0) return [];
  return run.proposals.update((proposals) => {
    const added = due().map((claim, index) => reverse(claim, proposals.length + index));
    proposals.push(...added);
    return added;
  });
}

/** A resumed run whose issue has gone to someone else must not build it a second time. */
export function closeIfClaimLost(run: RunStore): void {
  const lost = run.proposals.read().find(({ name, status }) => name.startsWith(TAKE_AGAIN) && status === "stale");
  if (!lost || run.checkpoint.read().ending) return;
  const message = `It had given its issue back, and cannot take it again. ${lost.reason}`;
  run.end({ status: "closed", why: { message, remedy: "Nothing." } });
}

function reverse(claim: Proposal, place: number): Proposal {
  const undo = !isUndo(claim.effect);
  const { row, effect } = rowOf({ ...claim.effect, undo });
  const [at, shown] = [timestamp(), digest(effect)];
  return {
    name: `${undo ? "give-back" : TAKE_AGAIN}-${place}`,
    status: "approved",
    effect,
    digest: shown,
    description: row.describe(effect),
    risk: [],
    report: claim.report,
    createdAt: at,
    deadline: at,
    decision: { verdict: "approve", by: `the run's ${undo ? "end" : "resumption"}`, via: "policy", at, digest: shown },
  };
}
