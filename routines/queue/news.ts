// What a pull request needs next. Pure.
import {
  isBot,
  isStatusOf,
  isVouchedFor,
  type Pull,
  type Remark,
  type RemoteChecks,
  requiredOf,
  verdictsOn,
} from "../../src/index.ts";
import { CODERABBIT, isAmong } from "../shared/trust.ts";

export interface Seen {
  pull: Pull;
  checks: RemoteChecks;
  /** From trusted people only. */
  remarks: Remark[];
}

export interface Known {
  /** The commits that its branch has been at, the current one last. */
  heads: string[];
  answered: string[];
  /** Checks that get no more repair unless they are required. */
  excused: string[];
  reviewers: string[] | undefined;
  /** CI has had time to start. */
  hasSettled: boolean;
}

export interface Repair {
  kind: "repair";
  remarks: Remark[];
  /** What came before them in their threads. */
  earlier: Remark[];
  failing: RemoteChecks["all"];
  /** Those of the failing that stand in the way of the merge. */
  blocking: string[];
}

export interface Ready {
  kind: "ready";
  checks: RemoteChecks;
  approvers: string[];
  /** Someone has looked at that commit, even if nobody approved it. */
  isReviewed: boolean;
}

export type News =
  | { kind: "merged" | "closed" }
  | { kind: "called off"; why: string }
  | { kind: "moved" }
  | { kind: "behind" }
  | Repair
  | Ready;

export const keyOf = ({ kind, id }: Remark): string => `${kind}-${id}`;

/** Undefined while there is only waiting to do. */
export function newsOf(seen: Seen, known: Known): News | undefined {
  const { pull, checks, remarks } = seen;
  const { heads, answered, excused, hasSettled } = known;
  if (pull.state !== "open") return { kind: pull.state };
  // GitHub can show the commit before for a moment after a push.
  if (pull.head !== heads.at(-1)) return heads.includes(pull.head) && !hasSettled ? undefined : { kind: "moved" };
  if (pull.mergeable === false || pull.mergeState === "behind") return { kind: "behind" };

  const { state, failed: blocking } = requiredOf(checks);
  const open = remarks.filter((remark) => wantsAnswer(remark, remarks) && !answered.includes(keyOf(remark)));
  const failing = checks.all.filter(
    (check) => check.state === "failed" && (blocking.includes(check.name) || !excused.includes(check.name)),
  );
  if (open.length + failing.length > 0) {
    const earlier = remarks.filter(
      (remark) => !open.includes(remark) && open.some(({ thread }) => thread && thread === remark.thread),
    );
    return { kind: "repair", remarks: open, earlier, failing, blocking };
  }

  if (pull.draft || pull.mergeable === null || pull.mergeState === "blocked") return undefined;
  const isGreen =
    state === "passed" || (hasSettled && (state === "none" || (state === "unknown" && isVouchedFor(pull, checks))));
  const { approvers, objectors } = verdictsOn(pull.head, remarks, checks.limited);
  const awaited = (known.reviewers ?? whoReviews(seen)).filter(
    (login) => !isAmong(login, approvers) && !checks.limited.some((name) => isStatusOf(login, name)),
  );
  const isReviewed = remarks.some(
    ({ kind, commit, author }) => kind === "review" && commit === pull.head && author !== pull.author,
  );
  return isGreen && awaited.length + objectors.length === 0
    ? { kind: "ready", checks, approvers, isReviewed }
    : undefined;
}

/** With no reviewers named: those who are asked on GitHub or have reviewed it, and CodeRabbit where it is at work. */
function whoReviews({ pull, checks, remarks }: Seen): string[] {
  const reviews = remarks.filter(({ kind, author }) => kind === "review" && author !== pull.author);
  const logins = [...pull.requested, ...reviews.map(({ author }) => author)];
  const status = checks.all.find(({ name }) => isStatusOf(CODERABBIT, name));
  // Unless it is set to give verdicts it never approves, and its status says when it is done.
  const givesVerdicts = reviews.some(({ author, verdict }) => author === CODERABBIT && verdict !== "COMMENTED");
  if (status?.state === "passed" && !givesVerdicts) return logins.filter((login) => login !== CODERABBIT);
  return status ? [...logins, CODERABBIT] : logins;
}

/** An approval and a bot's summary ask for nothing. Nor does an order to a bot. */
function wantsAnswer({ kind, isOwn, author, body, verdict }: Remark, all: Remark[]): boolean {
  if (isOwn || !body.trim() || /^@coderabbitai\b/i.test(body.trim())) return false;
  if (kind !== "review") return true;
  if (verdict === "APPROVED" || verdict === "DISMISSED") return false;
  if (!isBot(author)) return true;
  return verdict === "CHANGES_REQUESTED" && !all.some((other) => other.kind === "line" && other.author === author);
}
