// The life of a proposal, as pure changes to its record.
import { digest } from "../base/digest.ts";
import { type Decision, type Proposal, type ProposalStatus, verdictsOf } from "../store/records/proposal.ts";

/** When a proposal stops taking answers, and what it then becomes. */
export interface Closing {
  at: string;
  status: "expired" | "withdrawn";
  reason?: string;
}

export type Refusal = "expired" | "withdrawn" | "stale" | "decided" | "changed" | "not-offered" | "needs-note";

const AFTER: Record<Decision["verdict"], ProposalStatus> = {
  approve: "approved",
  reject: "rejected",
  revise: "revised",
  answer: "applied",
};

export function closingOf({ deadline }: Proposal, superseded?: { by: string; at: string }): Closing {
  if (!superseded || superseded.at >= deadline) return { at: deadline, status: "expired" };
  return { at: superseded.at, status: "withdrawn", reason: `The run ${superseded.by} took its place.` };
}

/** The first decision wins. One is judged by when it was made, not by when it arrived. */
export function decide(proposal: Proposal, decision: Decision, closing: Closing): Refusal | undefined {
  const { status } = proposal;
  if (status === "expired" || status === "withdrawn" || status === "stale") return status;
  if (status !== "pending") return "decided";
  if (decision.at >= closing.at) return closing.status;
  if (decision.digest !== digest(proposal.effect)) return "changed";
  if (!verdictsOf(proposal).includes(decision.verdict)) return "not-offered";
  if (decision.through && !(proposal.through && decision.verdict === "approve")) return "not-offered";
  if (!decision.note && (decision.verdict === "revise" || decision.verdict === "answer")) return "needs-note";
  proposal.decision = decision;
  proposal.status = AFTER[decision.verdict];
  if (decision.verdict !== "approve") proposal.settledAt = decision.at;
  return undefined;
}

export function close(
  proposal: Proposal,
  { at, status, reason }: Omit<Closing, "status"> & { status: Closing["status"] | "stale" },
): void {
  if (proposal.status === "pending") Object.assign(proposal, { status, reason, settledAt: at });
}

/** The one gate before any effect: the approval of exactly this effect, if there is one. */
export function approvalOf({ status, decision, effect }: Proposal): Decision | undefined {
  return status === "approved" && decision?.verdict === "approve" && decision.digest === digest(effect)
    ? decision
    : undefined;
}

export function settle(
  proposal: Proposal,
  outcome: Pick<Proposal, "result" | "reason"> & { status: "applied" | "stale" | "failed" | "withdrawn" },
  at: string,
): void {
  if (proposal.status === "approved") Object.assign(proposal, outcome, { settledAt: at });
}

/** The approval still stands after a failure to apply it, so `resume` may try again. */
export function rearm(proposal: Proposal, at: string): void {
  if (proposal.status !== "failed") return;
  const applying = { attempts: 0, firstTriedAt: at, pushed: proposal.applying?.pushed };
  Object.assign(proposal, { status: "approved", reason: undefined, settledAt: undefined, applying });
}
