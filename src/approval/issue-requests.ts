import type { Block } from "../base/blocks.ts";
import { scrub } from "../base/scrub.ts";
import { clip } from "../base/text.ts";
import { type GitHubApi, LONGEST_BODY, LONGEST_TITLE } from "../github/api.ts";
import { toMarkdown } from "../views/markdown.ts";
import type { Effect } from "./effects/table.ts";
import type { EffectRequest, IssueRequest } from "./requests.ts";

export function isIssueRequest(request: EffectRequest): request is IssueRequest {
  return ["create-issues", "comment", "assign", "label"].includes(request.kind);
}

/** `mark` is unique to the proposal, and is hidden in what it writes. */
export async function completeOnIssues(github: GitHubApi, request: IssueRequest, mark: string): Promise<Effect> {
  const { repository } = github;
  switch (request.kind) {
    case "create-issues": {
      const issues = request.issues.map(({ title, body, labels = [], blockedBy = [] }) => ({
        title: clip(scrub(title), LONGEST_TITLE),
        body: textOf(body),
        labels,
        blockedBy,
      }));
      return { ...request, repository, issues, mark };
    }
    case "comment":
      return { ...request, repository, body: textOf(request.body), mark };
    case "assign":
      return { ...request, repository, login: await github.login(), undo: false };
    case "label":
      return { ...request, repository };
  }
}

function textOf(body: string | Block[]): string {
  return clip(scrub(typeof body === "string" ? body : toMarkdown(body)), LONGEST_BODY);
}
