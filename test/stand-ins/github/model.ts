// The changes that the API and a test's helpers both make.
import pLimit from "p-limit";
import type { Bare } from "./git.ts";
import {
  type Comment,
  checkText,
  found,
  type Issue,
  type IssueEvent,
  isPull,
  type NewIssue,
  type Permission,
  type Pull,
  type Rules,
  type Signal,
} from "./records.ts";

export const OWNER = "owner";

export class Hub {
  origin = "";
  clockOffset = 0;
  repos = new Map<string, Repo>();
  /** A token's login. */
  tokens = new Map<string, string>();
  /** One change at a time, so that two racing calls cannot both win. */
  inTurn = pLimit(1);
  // Far from any issue number, so that mixing the two up fails.
  private lastId = 5_000_000_000;

  nextId(): number {
    return ++this.lastId;
  }

  now(): string {
    return new Date(Date.now() + this.clockOffset).toISOString().replace(/\.\d+/, "");
  }
}

export class Repo {
  hub: Hub;
  name: string;
  git: Bare;
  id: number;
  createdAt: string;
  defaultBranch = "main";
  private = false;
  /** Issues and pull requests share their numbers. */
  items: Issue[] = [];
  permissions = new Map<string, Permission>([
    [OWNER, "admin"],
    ["approver", "write"],
  ]);
  rules = new Map<string, Rules>();
  checks: Signal[] = [];
  statuses: Signal[] = [];

  constructor(hub: Hub, name: string, git: Bare) {
    this.hub = hub;
    this.name = name;
    this.git = git;
    this.id = hub.nextId();
    this.createdAt = hub.now();
  }

  get owner(): string {
    return this.name.replace(/\/.*/, "");
  }

  get pulls(): Pull[] {
    return this.items.filter(isPull);
  }

  permissionOf(login: string): Permission {
    return this.permissions.get(login) ?? (this.private ? "none" : "read");
  }

  canWrite(login: string): boolean {
    return ["admin", "write"].includes(this.permissionOf(login));
  }

  issue(number: unknown): Issue {
    return found(this.items[Number(number) - 1]);
  }

  pull(number: unknown): Pull {
    return found([this.issue(number)].find(isPull));
  }

  addIssue({ labels = [], assignees = [], ...fields }: NewIssue): Issue {
    const [number, now] = [this.items.length + 1, this.hub.now()];
    const issue: Issue = {
      ...{ id: this.hub.nextId(), number, title: `Issue ${number}`, body: null, user: OWNER, state: "open" as const },
      ...{ labels: [], assignees: [], comments: [], events: [], blockedBy: [], createdAt: now, updatedAt: now },
      ...fields,
    };
    this.items.push(issue);
    const actor = this.canWrite(issue.user) ? issue.user : OWNER;
    this.setLabels(issue, labels, actor);
    this.setAssignees(issue, assignees, actor);
    return issue;
  }

  record(issue: Issue, event: string, actor: string, fields: Partial<IssueEvent> = {}): void {
    issue.updatedAt = this.hub.now();
    issue.events.push({ id: this.hub.nextId(), event, actor, at: issue.updatedAt, ...fields });
  }

  setLabels(issue: Issue, labels: string[], actor: string): void {
    for (const label of without(issue.labels, labels)) this.record(issue, "unlabeled", actor, { label });
    for (const label of without(labels, issue.labels)) this.record(issue, "labeled", actor, { label });
    issue.labels = [...new Set(labels)];
  }

  setAssignees(issue: Issue, logins: string[], actor: string): void {
    for (const assignee of without(issue.assignees, logins)) this.record(issue, "unassigned", actor, { assignee });
    for (const assignee of without(logins, issue.assignees)) this.record(issue, "assigned", actor, { assignee });
    issue.assignees = [...new Set(logins)];
  }

  setState(issue: Issue, state: Issue["state"], actor: string, reason = "completed"): void {
    if (issue.state === state) return;
    const isClosed = state === "closed";
    this.record(issue, isClosed ? "closed" : "reopened", actor);
    issue.state = state;
    issue.stateReason = isClosed ? reason : "reopened";
    issue.closedAt = isClosed ? issue.updatedAt : undefined;
  }

  /** A new title is an event; only a new body sets `lastEditedAt`. */
  edit(issue: Issue, { title = issue.title, body = issue.body }: NewIssue, editor: string): void {
    checkText("Issue", { title, body }, "title");
    const now = this.hub.now();
    if (title !== issue.title) this.record(issue, "renamed", editor, { rename: { from: issue.title, to: title } });
    if (body !== issue.body) Object.assign(issue, { editor, lastEditedAt: now, updatedAt: now });
    Object.assign(issue, { title, body });
  }

  /** A comment, or the start of a review or a review comment. */
  write(issue: Issue, user: string, body: string): Comment {
    issue.updatedAt = this.hub.now();
    return { id: this.hub.nextId(), user, body, at: issue.updatedAt };
  }

  comment(issue: Issue, user: string, body: string): Comment {
    checkText("IssueComment", { body }, "body");
    const comment = this.write(issue, user, body);
    issue.comments.push(comment);
    return comment;
  }

  /** Open pull requests follow their branches, however those were moved, and close when one is deleted. */
  async followBranches(): Promise<void> {
    const open = this.pulls.filter((pull) => pull.state === "open");
    if (open.length === 0) return;
    const branches = await this.git.branches();
    for (const pull of open) {
      const [headSha, baseSha] = [branches.get(pull.head), branches.get(pull.base)];
      if (!headSha || !baseSha) this.setState(pull, "closed", OWNER);
      else if (headSha === pull.headSha) pull.baseSha = baseSha;
      else {
        await this.git.setRef(`pull/${pull.number}/head`, headSha);
        Object.assign(pull, { headSha, baseSha, updatedAt: this.hub.now() });
      }
    }
  }
}

export function without(all: string[], unwanted: string[]): string[] {
  return [...new Set(all)].filter((one) => !unwanted.includes(one));
}
