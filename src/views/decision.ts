import type { Line, Span } from "../base/blocks.ts";
import { type Decision, isQuestion, type Proposal } from "../store/records/proposal.ts";

const VERDICTS: Record<Decision["verdict"], string> = {
  approve: "Approved",
  reject: "Rejected",
  revise: "Sent back",
  answer: "Answered",
};

export const VERDICT_LABELS = { approve: "Approve", reject: "Reject", revise: "Revise", answer: "Answer" };

export const THROUGH_LABEL = "Approve through to merge";

const CHANNELS: Record<Decision["via"], string> = {
  slack: "on Slack",
  reply: "in a Slack reply",
  cli: "in the terminal",
  web: "on the local page",
  grant: "through a grant",
  policy: "by policy",
};

export function describeDecision({ verdict, by, name, via, at, note, grant, through }: Decision): Span[] {
  const who: Span = via === "slack" || via === "reply" || (grant && name) ? { member: by, name } : by;
  return [
    `${VERDICTS[verdict]}${through ? " through to merge" : ""} by `,
    who,
    ` ${CHANNELS[via]}${grant ? ` (${grant})` : ""}, `,
    { time: at },
    note ? `: “${note}”` : ".",
  ];
}

/** What became of a proposal. */
export function describeOutcome(proposal: Proposal): Line {
  const { decision, reason } = proposal;
  return [
    ...(decision ? [...describeDecision(decision), " "] : []),
    ...consequence(proposal),
    reason ? ` ${reason}` : "",
  ];
}

function consequence(proposal: Proposal): Span[] {
  const error = proposal.applying?.error?.message;
  switch (proposal.status) {
    case "pending":
      return ["Waiting until ", { time: proposal.deadline }, "."];
    case "approved":
      return [error ? `Not done yet, and will be tried again: ${error}` : "Under way."];
    case "applied":
      return isQuestion(proposal) ? [] : describeResult(proposal);
    case "failed":
      return [{ strong: "It failed." }];
    case "rejected":
      return ["Nothing was done."];
    case "revised":
      return ["A new proposal follows."];
    case "expired":
      return ["Expired with no answer, ", { time: proposal.deadline }, ". Nothing was done."];
    case "stale":
      return [{ strong: "Stale, so it was not done." }];
    case "withdrawn":
      return ["Withdrawn, and nothing was done."];
  }
}

export function describeResult({ effect, result = {} }: Proposal): Span[] {
  const { url, number, branch = "" } = result;
  const pull: Span = url ? { text: `PR #${number}`, url } : `PR #${number}`;
  switch (effect.kind) {
    case "open-pr":
      return ["Opened ", pull, "."];
    case "merge":
      return ["Merged ", pull, "."];
    case "push":
      return ["Updated ", pull, "."];
    case "create-branch":
      return ["Created the branch ", { code: branch }, "."];
    case "sign":
      return ["Signed."];
    case "create-issues":
      return [`Opened ${(result.numbers ?? []).map((made) => `#${made}`).join(", ")}.`];
    default:
      return ["Done."];
  }
}
