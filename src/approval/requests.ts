// What a routine asks for. The engine completes each into an effect, which is what gets approved.

import type { Block } from "../base/blocks.ts";
import { digest } from "../base/digest.ts";
import type { Texts } from "../base/files.ts";
import type { Mandate } from "../github/issues.ts";
import type { Change } from "../workspace/types.ts";

interface Mandated {
  /** The effect is stale once that issue is closed, or has lost that labelling. */
  mandate?: Mandate | undefined;
}

export interface PullRequestOptions extends Mandated {
  /** Default: the commit's subject. */
  title?: string;
  /** Default: `sereno/` and the run-id. */
  branch?: string;
  draft?: boolean;
  /** The number of an issue that merging it closes. */
  closes?: number;
}

export type MergeMethod = "merge" | "squash" | "rebase";

export interface PushOptions extends Mandated {
  pull: number;
  branch: string;
  expected: string;
}

export interface MergeOptions extends Mandated {
  pull: number;
  branch: string;
  commit: string;
  method?: MergeMethod;
  /** The feature flag that the change is behind. */
  flag?: string | undefined;
  /** Whose request for changes stops it, besides the collaborators'. */
  reviewers?: string[];
  /** Whose approval of that commit must still stand. */
  approvers?: string[];
}

export interface IssueDraft {
  title: string;
  /** A string is Markdown, sent as it is. Put others' words in blocks, which are escaped. */
  body: string | Block[];
  labels?: string[] | undefined;
  /** The places in the same list, from 0, of the issues that must be closed first. */
  blockedBy?: number[] | undefined;
}

export type IssueRequest =
  | { kind: "create-issues"; issues: IssueDraft[] }
  | { kind: "comment"; issue: number; body: Block[]; replyTo?: string | undefined }
  | { kind: "assign"; issue: number }
  | { kind: "label"; issue: number; add: string[]; remove: string[] };

export type EffectRequest =
  | IssueRequest
  | ({ kind: "open-pr" | "create-branch"; commit: string } & PullRequestOptions)
  | { kind: "sign"; title: string; folder: string; files: Record<string, string>; commit?: string | undefined }
  | ({ kind: "push"; commit: string } & PushOptions)
  | ({ kind: "merge" } & MergeOptions);

/** Without GitHub, or without a token, the effect is a local branch instead. */
export function openPullRequest({ commit }: Pick<Change, "commit">, options: PullRequestOptions = {}): EffectRequest {
  return { kind: "open-pr", commit, ...options };
}

export function createBranch({ commit }: Pick<Change, "commit">, options: { branch?: string } = {}): EffectRequest {
  return { kind: "create-branch", commit, ...options };
}

/** Moves a pull request's branch to the change, provided that it is still at `expected`. */
export function pushCommit({ commit }: Pick<Change, "commit">, to: PushOptions): EffectRequest {
  return { kind: "push", commit, ...to };
}

export function mergePullRequest(pull: MergeOptions): EffectRequest {
  return { kind: "merge", ...pull };
}

/** A signature on a folder of `run.files`. It is stale unless the folder still holds exactly `texts`. */
export function signFiles(
  folder: string,
  texts: Texts,
  about: { title: string; commit?: string | undefined },
): EffectRequest {
  const files = Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, digest(text)]));
  return { kind: "sign", folder, files, ...about };
}

/** sereno merges no branch whose name starts so, whatever becomes of its pull request. */
export const PROTOTYPE_BRANCH = "sereno/prototype/";

/** `result.numbers` has their numbers, in the order given. */
export function createIssues(issues: IssueDraft[]): EffectRequest {
  return { kind: "create-issues", issues };
}

/** On an issue or a pull request. `replyTo` is the id of the first comment in a review thread. */
export function postComment(issue: number, body: Block[], replyTo?: string): EffectRequest {
  return { kind: "comment", issue, body, replyTo };
}

/** Assigns an issue that nobody has to the token's user. It is given back when the run ends, however it ends. */
export function claimIssue(issue: number): EffectRequest {
  return { kind: "assign", issue };
}

export function changeLabels(
  issue: number,
  { add = [], remove = [] }: { add?: string[]; remove?: string[] },
): EffectRequest {
  return { kind: "label", issue, add, remove };
}
