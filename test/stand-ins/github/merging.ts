// Opening and merging pull requests, with git as the judge.
import type { Repo } from "./model.ts";
import { ApiError, checkText, invalid, isPull, isRunning, type Pull } from "./records.ts";

export interface NewPull {
  head: string;
  base: string;
  title: string;
  body?: string;
  draft?: boolean;
}
export interface Merge {
  sha?: string;
  merge_method?: string;
  commit_title?: string;
  commit_message?: string;
}
export const MERGE_METHODS = ["merge", "squash", "rebase"];

export async function openPull(repo: Repo, fields: NewPull, user: string): Promise<Pull> {
  checkText("PullRequest", fields, "title");
  const { base, title, body = null, draft = false } = fields;
  const head = String(fields.head).replace(`${repo.owner}:`, "");
  const branches = await repo.git.branches();
  const [headSha, baseSha] = [branches.get(head), branches.get(base)];
  if (!headSha || !baseSha) throw invalid("PullRequest", { code: "invalid", field: headSha ? "base" : "head" });
  if (repo.pulls.some((pull) => pull.state === "open" && pull.head === head && pull.base === base)) {
    throw invalid("PullRequest", { message: `A pull request already exists for ${repo.owner}:${head}.` });
  }
  if ((await repo.git.commitsBetween(baseSha, headSha)).length === 0) {
    throw invalid("PullRequest", { message: `No commits between ${base} and ${head}` });
  }
  const pull = Object.assign(repo.addIssue({ title, body, user }), {
    ...{ head, base, headSha, baseSha, draft, merged: false, computing: 0 },
    ...{ reviewers: [], reviews: [], reviewComments: [] },
  });
  await repo.git.setRef(`pull/${pull.number}/head`, headSha);
  return pull;
}

export async function mergeableState(repo: Repo, pull: Pull): Promise<string> {
  if (!(await repo.git.mergedTree(pull.baseSha, pull.headSha))) return "dirty";
  if (pull.draft) return "draft";
  const { checks = [], approvals = 0, strict } = repo.rules.get(pull.base) ?? {};
  if (strict && (await repo.git.commitsBetween(pull.headSha, pull.baseSha)).length > 0) return "behind";
  const signals = [...repo.checks, ...repo.statuses].filter(({ sha }) => sha === pull.headSha);
  const passed = signals.filter((signal) => !isRunning(signal) && /^(success|neutral|skipped)$/.test(signal.state));
  const counted = pull.reviews.filter(({ state, user }) => state !== "COMMENTED" && repo.canWrite(user));
  const verdicts = [...new Map(counted.map(({ user, state }) => [user, state])).values()];
  const isApproved = verdicts.filter((state) => state === "APPROVED").length >= approvals;
  if (!isApproved || (approvals > 0 && verdicts.includes("CHANGES_REQUESTED"))) return "blocked";
  if (!checks.every((name) => passed.some((signal) => signal.name === name))) return "blocked";
  return passed.length < signals.length ? "unstable" : "clean";
}

export async function mergePull(repo: Repo, pull: Pull, merge: Merge, user: string): Promise<string> {
  const method = merge.merge_method ?? "merge";
  if (!MERGE_METHODS.includes(method)) throw invalid("PullRequest", { code: "invalid", field: "merge_method" });
  if (pull.state !== "open") throw new ApiError(405, "Pull Request is not mergeable");
  if (merge.sha && merge.sha !== pull.headSha) {
    throw new ApiError(409, "Head branch was modified. Review and try the merge again.");
  }
  if (repo.rules.get(pull.base)?.methods?.includes(method) === false) {
    throw new ApiError(405, `The ${method} method is not allowed on this repository.`);
  }
  if (!["clean", "unstable"].includes(await mergeableState(repo, pull))) {
    throw new ApiError(405, "Pull Request is not mergeable");
  }
  const message = `${merge.commit_title ?? `${pull.title} (#${pull.number})`}\n\n${merge.commit_message ?? ""}`;
  const mergeSha = await commitMerge(repo, pull, method, message.trim());
  await repo.git.setRef(`heads/${pull.base}`, mergeSha, pull.baseSha);
  Object.assign(pull, { merged: true, mergeSha, mergedBy: user });
  repo.record(pull, "merged", user);
  repo.setState(pull, "closed", user);
  if (pull.base === repo.defaultBranch) closeLinkedIssues(repo, pull, user);
  return mergeSha;
}

async function commitMerge(
  { git }: Repo,
  { baseSha, headSha }: Pull,
  method: string,
  message: string,
): Promise<string> {
  const isRebase = method === "rebase";
  let tip = baseSha;
  for (const commit of isRebase ? await git.commitsBetween(baseSha, headSha) : [headSha]) {
    const tree = await git.mergedTree(baseSha, commit);
    if (!tree) throw new ApiError(405, "This branch can't be rebased");
    const text = isRebase ? await git.run(["log", "-1", "--format=%B", commit]) : message;
    tip = await git.commitTree(tree, method === "merge" ? [tip, headSha] : [tip], text);
  }
  return tip;
}

function closeLinkedIssues(repo: Repo, pull: Pull, user: string): void {
  for (const [, number] of (pull.body ?? "").matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi)) {
    const issue = repo.items[Number(number) - 1];
    if (issue && !isPull(issue)) repo.setState(issue, "closed", user);
  }
}
