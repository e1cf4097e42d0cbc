// What a pull request needs next. Pure.
import type { Pull, Remark, RemoteChecks } from "../../src/index.ts";
import { isAmong } from "./trust.ts";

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
  reviewers: string[];
  /** CI has had time to start. */
  hasSettled: boolean;
}

export type News =
  | { kind: "merged" | "closed" }
  | { kind: "moved" }
  | { kind: "behind" }
  | { kind: "repair"; remarks: Remark[]; earlier: Remark[]; failing: RemoteChecks["all"] }
  | { kind: "ready"; checks: RemoteChecks; approvers: string[] };

const isBot = (login: string): boolean => login.endsWith("[bot]");
export const keyOf = ({ kind, id }: Remark): string => `${kind}-${id}`;

/** Undefined while there is only waiting to do. */
export function newsOf(
  { pull, checks, remarks }: Seen,
  { heads, answered, reviewers, hasSettled }: Known,
): News | undefined {
  if (pull.state !== "open") return { kind: pull.state };
  // GitHub can show the commit before for a moment after a push.
  if (pull.head !== heads.at(-1)) return heads.includes(pull.head) && !hasSettled ? undefined : { kind: "moved" };
  if (pull.mergeable === false || pull.mergeState === "behind") return { kind: "behind" };

  const open = remarks.filter((remark) => wantsAnswer(remark, remarks) && !answered.includes(keyOf(remark)));
  const failing = checks.all.filter(({ state }) => state === "failed");
  if (open.length + failing.length > 0) {
    const earlier = remarks.filter(
      (remark) => !open.includes(remark) && open.some(({ thread }) => thread && thread === remark.thread),
    );
    return { kind: "repair", remarks: open, earlier, failing };
  }

  if (pull.draft || pull.mergeable === null || pull.mergeState === "blocked") return undefined;
  const isGreen =
    checks.state === "passed" ||
    (hasSettled && (checks.state === "none" || (checks.state === "unknown" && pull.mergeState === "clean")));
  const decisive = remarks.filter(({ verdict }) => verdict && verdict !== "COMMENTED");
  const latest = [...new Map(decisive.map((review) => [review.author, review])).values()];
  const approvers = latest
    .filter(({ verdict, commit }) => verdict === "APPROVED" && commit === pull.head)
    .map(({ author }) => author);
  const objectors = latest.filter(({ verdict }) => verdict === "CHANGES_REQUESTED").map(({ author }) => author);
  const awaited = [...reviewers.filter((login) => !isAmong(login, approvers)), ...objectors];
  // A rate limit excuses the reviewer that has it, and never a person.
  const isExcused = (login: string): boolean =>
    isBot(login) &&
    checks.limited.some((name) => login.toLowerCase().startsWith(name.toLowerCase().split(/\W/)[0] || "/"));
  return isGreen && awaited.every(isExcused) ? { kind: "ready", checks, approvers } : undefined;
}

/** A bot's summary and its thanks ask for nothing, and answering them would never end. Nor does an order to a bot. */
function wantsAnswer({ kind, id, isOwn, author, body, verdict, thread }: Remark, all: Remark[]): boolean {
  if (isOwn || !body.trim() || /^@coderabbitai\b/i.test(body.trim())) return false;
  if (kind === "review" && (verdict === "APPROVED" || verdict === "DISMISSED")) return false;
  if (!isBot(author)) return true;
  if (kind === "line") return thread === id;
  return verdict === "CHANGES_REQUESTED" && !all.some((other) => other.kind === "line" && other.author === author);
}
