// From what a routine asks for to the effect that gets approved.
import { digest } from "../base/digest.ts";
import { Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { clip } from "../base/text.ts";
import { isLocal } from "../config/repo.ts";
import { type GitHubApi, LONGEST_BODY, LONGEST_TITLE } from "../github/api.ts";
import { checksOf } from "../github/checks.ts";
import { cloneOf, gitHubOf } from "../github/connect.ts";
import type { Context } from "../store/home.ts";
import type { Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { toMarkdown } from "../views/markdown.ts";
import { pullRequestBlocks } from "../views/proposal.ts";
import { changeAt, type RunRecords, readRun } from "../views/records.ts";
import type { Clone } from "../workspace/clone.ts";
import { scanForSecrets } from "../workspace/secrets.ts";
import type { Change, Start } from "../workspace/types.ts";
import { caveatsOf } from "./effects/merge.ts";
import type { Effect } from "./effects/table.ts";
import { completeOnIssues, isIssueRequest } from "./issue-requests.ts";
import type { EffectRequest } from "./requests.ts";

export async function complete(
  context: Context,
  run: RunStore,
  start: Start,
  request: EffectRequest,
  asking: Pick<Proposal, "name" | "risk" | "report">,
): Promise<Effect> {
  const records = readRun(run);
  const { repo } = records.checkpoint;
  if (request.kind === "sign") return { ...request, repository: repo.name, folder: run.filesAt(request.folder) };
  const clone = cloneOf(context, repo);
  const github = gitHubOf(context, repo, start);
  const repository = github?.repository;
  const onGitHub = (): GitHubApi => {
    if (github) return github;
    throw new Problem(
      `An effect of kind ${request.kind} needs GitHub.`,
      "Set GITHUB_TOKEN, and `github:` if the remote does not name it.",
    );
  };
  if (isIssueRequest(request)) return completeOnIssues(onGitHub(), request, digest([run.id, asking.name]).slice(0, 16));
  if (request.kind === "merge") {
    const caveats = caveatsOf(await checksOf(onGitHub(), request.commit, start.base));
    const method = request.method ?? "squash";
    return { ...request, ...caveats, method, base: start.base, repository: onGitHub().repository };
  }

  const change = await proposable(clone, records, start, request.commit);
  if (request.kind === "push") return { ...request, repository: onGitHub().repository };

  const earlier = records.proposals.filter(
    ({ effect, decision }) => effect.branch !== undefined && decision?.verdict === "approve",
  ).length;
  const branch = request.branch ?? `sereno/${run.id}${earlier > 0 ? `-${earlier + 1}` : ""}`;
  const target = { branch, base: start.base, commit: change.commit };
  if (request.kind === "create-branch" || !repository) {
    return { kind: "create-branch", repository: isLocal(repo) ? repo.source : clone.gitDir, ...target };
  }
  const body = clip(
    toMarkdown(pullRequestBlocks(records, { ...asking, effect: { kind: "open-pr", repository, ...target } })),
    LONGEST_BODY,
  );
  return {
    kind: "open-pr",
    repository,
    ...target,
    title: clip(scrub(request.title ?? change.message.split("\n")[0] ?? branch), LONGEST_TITLE),
    body: request.closes === undefined ? body : `Closes #${request.closes}\n\n${body}`,
    draft: request.draft ?? false,
    labels: repo.pr?.labels ?? [],
    reviewers: repo.pr?.reviewers ?? [],
    ...(request.mandate && { mandate: request.mandate }),
  };
}

/** The run's own change, with no conflict and no secret in it. */
async function proposable(clone: Clone, records: RunRecords, start: Start, commit: string): Promise<Change> {
  const change = changeAt(records, commit);
  if (!change)
    throw new Problem(`The commit ${commit} is not a change of this run.`, "Propose what `run.change` returned.");
  if (change.conflicts.length > 0) {
    throw new Problem(
      `The change still has conflicts in ${change.conflicts.join(", ")}.`,
      "Resolve them in another change first.",
    );
  }
  const findings = await scanForSecrets(clone, change.base ?? start.commit, change.commit);
  if (findings.length > 0) {
    throw new Problem(
      `The change holds what looks like a secret, so it was not proposed.\n${findings.join("\n")}`,
      "Keep that file out of git, or the secret out of that file.",
    );
  }
  return change;
}
