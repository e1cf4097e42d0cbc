// Where a pull request's reviewers stand. Pure, so that a merge is proposed and applied by one rule.
import type { Remark } from "./comments.ts";

export interface Verdicts {
  /** Their latest verdict approves this very commit. */
  approvers: string[];
  /** Their latest verdict asks for changes, on whichever commit. */
  objectors: string[];
}

/** `limited` names the statuses that say "rate-limited". Such a bot cannot take back what it said of an earlier commit. */
export function verdictsOn(head: string, remarks: Remark[], limited: string[]): Verdicts {
  const decisive = remarks.filter(({ verdict }) => verdict && verdict !== "COMMENTED");
  const latest = [...new Map(decisive.map((review) => [review.author, review])).values()];
  const approvals = latest.filter(({ verdict, commit }) => verdict === "APPROVED" && commit === head);
  const objections = latest.filter(
    ({ verdict, commit, author }) =>
      verdict === "CHANGES_REQUESTED" && (commit === head || !limited.some((name) => isStatusOf(author, name))),
  );
  return { approvers: approvals.map(({ author }) => author), objectors: objections.map(({ author }) => author) };
}

export function isBot(login: string): boolean {
  return login.endsWith("[bot]");
}

/** As the status `CodeRabbit` is of `coderabbitai[bot]`. Never so for a person. */
export function isStatusOf(login: string, status: string): boolean {
  return isBot(login) && login.toLowerCase().startsWith(status.toLowerCase().split(/\W/)[0] || "/");
}
