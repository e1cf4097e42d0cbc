// The few things that only GraphQL offers. It finds fields by name and answers with all it knows of them.
import type { Call } from "../faults.ts";
import type { Hub } from "./model.ts";
import { ApiError, found, type Issue, isPull } from "./records.ts";
import { ids } from "./shapes.ts";

export function answerGraphql(hub: Hub, { args }: Call, login: string): object {
  const query = String(args.query);
  const variables = (args.variables ?? {}) as Record<string, unknown>;
  function argument(name: string, text = query): string {
    const [, variable, literal] = text.match(new RegExp(`(?<![$\\w])${name}\\s*:\\s*(?:\\$(\\w+)|"?([\\w.-]+))`)) ?? [];
    return String(variable ? variables[variable] : literal);
  }
  const repos = [...hub.repos.values()].filter((repo) => repo.permissionOf(login) !== "none");
  const pulls = repos.flatMap((repo) => repo.pulls);

  function resolve(): object {
    if (query.includes("resolveReviewThread")) {
      const id = argument("threadId");
      found(pulls.flatMap((pull) => pull.reviewComments).find((comment) => `T_${comment.id}` === id)).resolved = true;
      return { resolveReviewThread: { thread: { id, isResolved: true } } };
    }
    if (query.includes("markPullRequestReadyForReview")) {
      found(pulls.find((pull) => ids(pull.id).node_id === argument("pullRequestId"))).draft = false;
      return { markPullRequestReadyForReview: { pullRequest: { isDraft: false } } };
    }
    const name = `${argument("owner")}/${argument("name")}`.toLowerCase();
    const repo = found(repos.find((one) => one.name.toLowerCase() === name));
    const fields = [...query.matchAll(/(?:(\w+)\s*:\s*)?\b(issue|pullRequest)\s*(\([^)]*\))/g)];
    const entries = fields.map(([, alias, field, text]) => [
      alias ?? field,
      node(repo.issue(argument("number", text))),
    ]);
    return { repository: Object.fromEntries(entries) };
  }

  try {
    return { data: resolve() };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { data: null, errors: [{ type: "NOT_FOUND", message: "Could not resolve to a node." }] };
  }
}

function node(issue: Issue): object {
  const { number, title, body, lastEditedAt = null, editor, user } = issue;
  const fields = {
    number,
    title,
    body,
    lastEditedAt,
    editor: editor ? { login: editor } : null,
    author: { login: user },
  };
  if (!isPull(issue)) return fields;
  const nodes = issue.reviewComments
    .filter((comment) => !comment.inReplyTo)
    .map(({ id, resolved = false, commit }) => ({
      id: `T_${id}`,
      isResolved: resolved,
      isOutdated: commit !== issue.headSha,
      comments: { nodes: [{ databaseId: id }] },
    }));
  return { ...fields, reviewThreads: { nodes, pageInfo: { hasNextPage: false, endCursor: null } } };
}
