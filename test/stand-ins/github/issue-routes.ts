import { json } from "../faults.ts";
import { without } from "./model.ts";
import { checkText, found, type Issue, invalid, type NewIssue } from "./records.ts";
import { type Ask, listed, paged, type Routes, requireWrite } from "./routing.ts";
import { commentJson, eventJson, issueJson, labelJson, userJson } from "./shapes.ts";

const issueOf = ({ repo, params }: Ask): Issue => repo.issue(params.n);
const labelsJson = (ask: Ask) => json(issueOf(ask).labels.map((name) => labelJson(ask.repo, name)));
const namesIn = ({ call }: Ask, field: string): string[] =>
  Array.isArray(call.args) ? call.args : ((call.args[field] ?? []) as string[]);

/** Those without access are left out in silence. */
const assignable = (ask: Ask): string[] =>
  namesIn(ask, "assignees").filter((login) => ask.repo.canWrite(login) && ask.repo.canWrite(ask.login));

function isWanted(issue: Issue, { labels = "", assignee, creator, since }: Record<string, string>): boolean {
  const has = (name: string) => issue.labels.some((label) => label.toLowerCase() === name.toLowerCase());
  const assignees = [...issue.assignees, issue.assignees.length > 0 ? "*" : "none"];
  return (
    labels.split(",").filter(Boolean).every(has) &&
    (!assignee || assignees.includes(assignee)) &&
    (!creator || issue.user === creator) &&
    (!since || Date.parse(issue.updatedAt) >= Date.parse(since))
  );
}

function commentOf({ repo, params }: Ask) {
  const pairs = repo.items.flatMap((issue) => issue.comments.map((comment) => ({ issue, comment })));
  return found(pairs.find(({ comment }) => comment.id === Number(params.id)));
}

export function updateIssue(ask: Ask): void {
  const [{ repo, call, login }, issue] = [ask, issueOf(ask)];
  if (issue.user !== login) requireWrite(ask);
  const { state, state_reason, labels, assignees } = call.args;
  repo.edit(issue, call.args, login);
  if (state) repo.setState(issue, state as Issue["state"], login, state_reason as string | undefined);
  if (labels) repo.setLabels(issue, namesIn(ask, "labels"), login);
  if (assignees) repo.setAssignees(issue, assignable(ask), login);
}

export const issueRoutes: Routes = {
  "GET /issues"(ask) {
    const issues = listed(ask.repo.items, ask.call.query).filter((issue) => isWanted(issue, ask.call.query));
    return paged(ask, issues, (issue) => issueJson(ask.repo, issue));
  },
  "POST /issues"(ask) {
    const { repo, call, login } = ask;
    checkText("Issue", call.args, "title");
    const { title, body = null } = call.args as NewIssue;
    const labels = repo.canWrite(login) ? namesIn(ask, "labels") : [];
    return json(issueJson(repo, repo.addIssue({ title, body, labels, assignees: assignable(ask), user: login })), 201);
  },
  "GET /issues/:n": (ask) => json(issueJson(ask.repo, issueOf(ask))),
  "PATCH /issues/:n"(ask) {
    updateIssue(ask);
    return json(issueJson(ask.repo, issueOf(ask)));
  },

  "GET /issues/:n/comments"(ask) {
    const since = Date.parse(ask.call.query.since ?? "1970");
    const comments = issueOf(ask).comments.filter(({ at, updatedAt = at }) => Date.parse(updatedAt) >= since);
    return paged(ask, comments, (comment) => commentJson(ask.repo, issueOf(ask), comment));
  },
  "POST /issues/:n/comments"(ask) {
    const comment = ask.repo.comment(issueOf(ask), ask.login, ask.call.args.body as string);
    return json(commentJson(ask.repo, issueOf(ask), comment), 201);
  },
  "PATCH /issues/comments/:id"(ask) {
    requireWrite(ask);
    checkText("IssueComment", ask.call.args, "body");
    const { issue, comment } = commentOf(ask);
    Object.assign(comment, { body: ask.call.args.body, updatedAt: ask.repo.hub.now() });
    return json(commentJson(ask.repo, issue, comment));
  },
  "DELETE /issues/comments/:id"(ask) {
    requireWrite(ask);
    const { issue, comment } = commentOf(ask);
    issue.comments.splice(issue.comments.indexOf(comment), 1);
    return { status: 204 };
  },

  "POST /issues/:n/assignees"(ask) {
    const issue = issueOf(ask);
    ask.repo.setAssignees(issue, [...issue.assignees, ...assignable(ask)].slice(0, 10), ask.login);
    return json(issueJson(ask.repo, issue), 201);
  },
  "DELETE /issues/:n/assignees"(ask) {
    const issue = issueOf(ask);
    if (ask.repo.canWrite(ask.login))
      ask.repo.setAssignees(issue, without(issue.assignees, namesIn(ask, "assignees")), ask.login);
    return json(issueJson(ask.repo, issue));
  },

  "GET /issues/:n/labels": labelsJson,
  "POST /issues/:n/labels"(ask) {
    requireWrite(ask);
    const labels = namesIn(ask, "labels");
    if (labels.some((name) => name.length > 50)) throw invalid("Label", { code: "invalid", field: "name" });
    ask.repo.setLabels(issueOf(ask), [...issueOf(ask).labels, ...labels], ask.login);
    return labelsJson(ask);
  },
  "DELETE /issues/:n/labels/:name"(ask) {
    requireWrite(ask);
    const issue = issueOf(ask);
    const label = found(
      issue.labels.find((name) => name === ask.params.name),
      "Label does not exist",
    );
    ask.repo.setLabels(issue, without(issue.labels, [label]), ask.login);
    return labelsJson(ask);
  },

  "GET /issues/:n/events": (ask) => paged(ask, issueOf(ask).events, (event) => eventJson(ask.repo, event)),
  "GET /issues/:n/timeline"(ask) {
    const [{ repo }, issue] = [ask, issueOf(ask)];
    const entries = [...issue.events, ...issue.comments].sort((a, b) => a.id - b.id);
    return paged(ask, entries, (entry) =>
      "event" in entry
        ? eventJson(repo, entry)
        : { ...commentJson(repo, issue, entry), event: "commented", actor: userJson(repo.hub, entry.user) },
    );
  },

  "GET /issues/:n/dependencies/blocked_by": (ask) =>
    paged(ask, issueOf(ask).blockedBy, (number) => issueJson(ask.repo, ask.repo.issue(number))),
  "POST /issues/:n/dependencies/blocked_by"(ask) {
    requireWrite(ask);
    const issue = issueOf(ask);
    const blocker = found(ask.repo.items.find(({ id }) => id === ask.call.args.issue_id));
    if (blocker === issue || issue.blockedBy.includes(blocker.number)) {
      throw invalid("Issue", { message: "Target issue has already been taken" });
    }
    issue.blockedBy.push(blocker.number);
    return json(issueJson(ask.repo, issue), 201);
  },
};
