import type { GitHubApi } from "./api.ts";
import { checksOf, type RemoteChecks } from "./checks.ts";
import { type Remark, remarksOn } from "./comments.ts";
import {
  blockersOf,
  getIssue,
  type Issue,
  type Labelling,
  labellingOf,
  lastEditOf,
  mayWrite,
  openIssues,
} from "./issues.ts";
import { getPull, type MergedPull, mergedPulls, type Pull } from "./pulls.ts";

/** What a routine may ask of GitHub. It cannot write. Asking again what has not changed costs none of the rate limit. */
export interface GitHubReader {
  readonly repository: string;
  pull(number: number): Promise<Pull>;
  mergedPulls(since?: string): Promise<MergedPull[]>;
  checksOf(commit: string, base: string): Promise<RemoteChecks>;
  /** Every page, oldest first, with pull requests among them. */
  openIssues(label?: string): Promise<Issue[]>;
  issue(number: number): Promise<Issue | undefined>;
  blockersOf(number: number): Promise<Issue[]>;
  labellingOf(number: number, label: string): Promise<Labelling | undefined>;
  lastEditOf(issue: Issue): Promise<string | undefined>;
  /** The conversation under an issue. */
  comments(number: number): Promise<Remark[]>;
  /** A pull request's reviews, remarks on lines, and conversation. */
  feedback(number: number): Promise<Remark[]>;
  /** Has write access. It is asked once for each person. */
  isCollaborator(login: string): Promise<boolean>;
}

export function readerOf(api: GitHubApi): GitHubReader {
  const collaborators = new Map<string, boolean>();
  return {
    repository: api.repository,
    pull: (number) => getPull(api, number),
    mergedPulls: (since) => mergedPulls(api, since),
    checksOf: (commit, base) => checksOf(api, commit, base),
    openIssues: (label) => openIssues(api, label),
    issue: (number) => getIssue(api, number),
    blockersOf: (number) => blockersOf(api, number),
    labellingOf: (number, label) => labellingOf(api, number, label),
    lastEditOf: (issue) => lastEditOf(api, issue),
    comments: (number) => remarksOn(api, number, "comment"),
    // Reviews first: an approval must never be seen without the remarks that came with it.
    feedback: async (number) => [
      ...(await remarksOn(api, number, "review")),
      ...(await remarksOn(api, number, "line")),
      ...(await remarksOn(api, number, "comment")),
    ],
    async isCollaborator(login) {
      const answer = collaborators.get(login) ?? (await mayWrite(api, login));
      collaborators.set(login, answer);
      return answer;
    },
  };
}
