import { type GitHubApi, undefinedOn } from "./api.ts";
import { checksOf, type RemoteChecks } from "./checks.ts";
import { type Remark, remarksOn } from "./comments.ts";
import {
  blockersOf,
  endOf,
  getIssue,
  type Issue,
  type Labelling,
  labellingOf,
  lastEditOf,
  type Mandate,
  mayWrite,
  openIssues,
} from "./issues.ts";
import { jobLog } from "./job-log.ts";
import { getPull, type MergedPull, mergedPulls, type Pull } from "./pulls.ts";

/** What a routine may ask of GitHub. It cannot write. Asking again what has not changed costs none of the rate limit. */
export interface GitHubReader {
  readonly repository: string;
  pull(number: number): Promise<Pull>;
  mergedPulls(since?: string): Promise<MergedPull[]>;
  checksOf(commit: string, base: string): Promise<RemoteChecks>;
  /** The end of the log of a check's `job`, if it can be had. */
  jobLog(job: string): Promise<string | undefined>;
  /** Every page, oldest first, with pull requests among them. */
  openIssues(label?: string): Promise<Issue[]>;
  /** Of this repository, or of another `owner/name` on the same GitHub. */
  issue(number: number, repository?: string): Promise<Issue | undefined>;
  /** Why that work is no longer wanted. Undefined while it is. */
  endOf(mandate: Mandate): Promise<string | undefined>;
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
    jobLog: (job) => jobLog(api, job),
    // Another organisation may refuse the token, which says nothing of its worth here.
    issue: (number, repository) =>
      repository ? getIssue(api.about(repository), number).catch(undefinedOn(403, 451)) : getIssue(api, number),
    endOf: (mandate) => endOf(api, mandate),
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
