// Records as GitHub's JSON, with every field that its OpenAPI description requires.
import { createHash } from "node:crypto";
import type { Hub, Repo } from "./model.ts";
import {
  type Comment,
  type Issue,
  type IssueEvent,
  isPull,
  type Pull,
  type Review,
  type ReviewComment,
} from "./records.ts";

export const API = "/api/v3";
export const apiOf = (repo: Repo, path = ""): string => `${repo.hub.origin}${API}/repos/${repo.name}${path}`;
export const pageOf = (repo: Repo, path = ""): string => `${repo.hub.origin}/${repo.name}${path}`;
export const ids = (id: number) => ({ id, node_id: `N_${id}` });
const idsOfName = (name: string) => ids(createHash("sha1").update(name).digest().readUInt32BE());
const each = (names: string, entry: (name: string) => [string, unknown]) =>
  Object.fromEntries(names.split(" ").map(entry));
export const links = (base: string, names: string) => each(names, (name) => [`${name}_url`, `${base}/${name}`]);
export const all = (names: string, value: unknown) => each(names, (name) => [name, value]);

export function userJson({ origin }: Hub, login: string) {
  const url = `${origin}${API}/users/${login}`;
  return {
    ...{ login, ...idsOfName(login), type: login.endsWith("[bot]") ? "Bot" : "User", site_admin: false },
    ...{ url, html_url: `${origin}/${login}`, gravatar_id: "" },
    ...links(url, "avatar events followers following gists organizations received_events repos starred subscriptions"),
  };
}

function authorJson(repo: Repo, login: string) {
  const association = repo.permissions.has(login) && repo.permissionOf(login) !== "none" ? "COLLABORATOR" : "NONE";
  return { user: userJson(repo.hub, login), author_association: login === repo.owner ? "OWNER" : association };
}

export function repoJson(repo: Repo) {
  const [url, page] = [apiOf(repo), pageOf(repo)];
  return {
    ...{ ...ids(repo.id), name: repo.name.split("/")[1], full_name: repo.name, owner: userJson(repo.hub, repo.owner) },
    ...{ private: repo.private, default_branch: repo.defaultBranch, url, html_url: page },
    ...all("clone_url git_url ssh_url svn_url", `${page}.git`),
    ...links(url, "archive assignees blobs branches collaborators comments commits compare contents contributors"),
    ...links(url, "deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events"),
    ...links(url, "issues keys labels languages merges milestones notifications pulls releases stargazers statuses"),
    ...links(url, "subscribers subscription tags teams trees"),
    ...all("description homepage language license mirror_url", null),
    ...all("fork archived disabled has_downloads has_projects has_wiki has_pages has_discussions", false),
    ...all("forks forks_count size stargazers_count watchers watchers_count network_count subscribers_count", 0),
    ...all("open_issues open_issues_count", repo.items.filter(({ state }) => state === "open").length),
    ...all("created_at updated_at pushed_at", repo.createdAt),
    has_issues: true,
  };
}

export function labelJson(repo: Repo, name: string) {
  const url = apiOf(repo, `/labels/${encodeURIComponent(name)}`);
  return {
    ...idsOfName(name),
    url,
    name,
    description: "",
    color: "ededed",
    default: false,
    ...all("archived_at archived_by", null),
  };
}

function itemJson(repo: Repo, issue: Issue) {
  const { number, title, body, state } = issue;
  const assignees = issue.assignees.map((login) => userJson(repo.hub, login));
  return {
    ...{
      ...ids(issue.id),
      number,
      title,
      body,
      state,
      locked: false,
      milestone: null,
      ...authorJson(repo, issue.user),
    },
    ...{ assignees, assignee: assignees[0] ?? null, labels: issue.labels.map((name) => labelJson(repo, name)) },
    ...{ created_at: issue.createdAt, updated_at: issue.updatedAt, closed_at: issue.closedAt ?? null },
    html_url: pageOf(repo, `/${isPull(issue) ? "pull" : "issues"}/${number}`),
  };
}

function pullLinks(repo: Repo, pull: Pull) {
  const page = pageOf(repo, `/pull/${pull.number}`);
  const urls = { url: apiOf(repo, `/pulls/${pull.number}`), html_url: page, ...links(page, "diff patch") };
  return { ...urls, merged_at: pull.merged ? pull.closedAt : null };
}

export function issueJson(repo: Repo, issue: Issue) {
  const url = apiOf(repo, `/issues/${issue.number}`);
  const blockers = issue.blockedBy.map((number) => repo.issue(number));
  const blocked = repo.items.filter(({ blockedBy }) => blockedBy.includes(issue.number));
  const countOpen = (issues: Issue[]) => issues.filter(({ state }) => state === "open").length;
  return {
    ...{ ...itemJson(repo, issue), url, repository_url: apiOf(repo), ...links(url, "comments events labels") },
    ...{ comments: issue.comments.length, state_reason: issue.stateReason ?? null },
    ...(isPull(issue) && { pull_request: pullLinks(repo, issue) }),
    issue_dependencies_summary: {
      ...{ blocked_by: countOpen(blockers), total_blocked_by: blockers.length },
      ...{ blocking: countOpen(blocked), total_blocking: blocked.length },
    },
  };
}

export function pullJson(repo: Repo, pull: Pull) {
  const urls = pullLinks(repo, pull);
  const repository = repoJson(repo);
  const end = (ref: string, sha: string) => ({
    label: `${repo.owner}:${ref}`,
    ref,
    sha,
    repo: repository,
    user: repository.owner,
  });
  return {
    ...{
      ...itemJson(repo, pull),
      ...urls,
      draft: pull.draft,
      auto_merge: null,
      merge_commit_sha: pull.mergeSha ?? null,
    },
    ...{ head: end(pull.head, pull.headSha), base: end(pull.base, pull.baseSha) },
    ...links(urls.url, "comments commits issue review_comment review_comments statuses"),
    requested_reviewers: pull.reviewers.map((login) => userJson(repo.hub, login)),
    _links: all("comments commits statuses html issue review_comments review_comment self", { href: urls.url }),
  };
}

export function commentJson(repo: Repo, issue: Issue, { id, user, body, at, updatedAt = at }: Comment) {
  return {
    ...{ ...ids(id), body, ...authorJson(repo, user), created_at: at, updated_at: updatedAt },
    url: apiOf(repo, `/issues/comments/${id}`),
    html_url: pageOf(repo, `/issues/${issue.number}#issuecomment-${id}`),
    issue_url: apiOf(repo, `/issues/${issue.number}`),
  };
}

export function eventJson(repo: Repo, { id, event, actor, at, label, assignee, rename }: IssueEvent) {
  return {
    ...{
      ...ids(id),
      event,
      actor: userJson(repo.hub, actor),
      created_at: at,
      url: apiOf(repo, `/issues/events/${id}`),
    },
    ...{ ...all("commit_id commit_url performed_via_github_app", null), rename },
    ...(label && { label: { name: label, color: "ededed" } }),
    ...(assignee && { assignee: userJson(repo.hub, assignee), assigner: userJson(repo.hub, actor) }),
  };
}

function feedbackJson(repo: Repo, pull: Pull, { id, user, body, commit }: Review | ReviewComment) {
  const { url, html_url } = pullLinks(repo, pull);
  return {
    ...{ ...ids(id), body, ...authorJson(repo, user), commit_id: commit },
    ...{ html_url: `${html_url}#r${id}`, pull_request_url: url, _links: all("self html pull_request", { href: url }) },
  };
}

export function reviewJson(repo: Repo, pull: Pull, review: Review) {
  return { ...feedbackJson(repo, pull, review), state: review.state, submitted_at: review.at };
}

export function reviewCommentJson(repo: Repo, pull: Pull, comment: ReviewComment) {
  const { id, path, line, at } = comment;
  return {
    ...{
      ...feedbackJson(repo, pull, comment),
      url: apiOf(repo, `/pulls/comments/${id}`),
      created_at: at,
      updated_at: at,
    },
    ...{ path, line, diff_hunk: `@@ -${line} +${line} @@`, original_commit_id: comment.commit },
    ...{ pull_request_review_id: comment.reviewId, in_reply_to_id: comment.inReplyTo },
  };
}
