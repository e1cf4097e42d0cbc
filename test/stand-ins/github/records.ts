// What the stand-in keeps, in the form that tests read.
export type Permission = "admin" | "write" | "read" | "none";

export interface Comment {
  id: number;
  user: string;
  body: string;
  at: string;
  updatedAt?: string;
}
export interface IssueEvent {
  id: number;
  event: string;
  actor: string;
  at: string;
  label?: string;
  assignee?: string;
  rename?: { from: string; to: string };
}
export interface Issue {
  id: number;
  number: number;
  title: string;
  body: string | null;
  user: string;
  state: "open" | "closed";
  stateReason?: string;
  labels: string[];
  assignees: string[];
  comments: Comment[];
  events: IssueEvent[];
  blockedBy: number[];
  createdAt: string;
  updatedAt: string;
  closedAt?: string;
  lastEditedAt?: string;
  editor?: string;
}
export type NewIssue = Partial<Omit<Issue, "id" | "number" | "comments" | "events">>;

export interface Review extends Comment {
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED";
  commit: string;
}
export interface ReviewComment extends Comment {
  reviewId: number;
  path: string;
  line: number;
  commit: string;
  inReplyTo?: number;
  resolved?: boolean;
}
export interface Pull extends Issue {
  head: string;
  base: string;
  headSha: string;
  baseSha: string;
  draft: boolean;
  merged: boolean;
  mergeSha?: string;
  mergedBy?: string;
  reviewers: string[];
  reviews: Review[];
  reviewComments: ReviewComment[];
  /** Reads that still answer `mergeable: null`. */
  computing: number;
}
export interface Rules {
  checks?: string[];
  strict?: boolean;
  approvals?: number;
  methods?: string[];
  /** Classic protection, which /rules/branches does not show. */
  classic?: boolean;
}
/** A check run, or a commit status. */
export interface Signal {
  id: number;
  sha: string;
  name: string;
  state: string;
  text?: string;
  /** A check with one is a job of GitHub Actions. */
  log?: string;
  at: string;
}

export const isPull = (issue: Issue): issue is Pull => "head" in issue;
export const isRunning = ({ state }: Signal): boolean => /^(queued|in_progress|waiting|requested|pending)$/.test(state);

export class ApiError extends Error {
  status: number;
  errors?: object[];
  constructor(status: number, message: string, errors?: object[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export const invalid = (resource: string, error: object): ApiError =>
  new ApiError(422, "Validation Failed", [{ resource, code: "custom", ...error }]);

export function found<T>(value: T | undefined, message = "Not Found"): T {
  if (value === undefined) throw new ApiError(404, message);
  return value;
}

export function checkText(
  resource: string,
  fields: { title?: unknown; body?: unknown },
  required?: "title" | "body",
): void {
  if (required && !fields[required]) throw invalid(resource, { code: "missing_field", field: required });
  for (const [field, max] of [
    ["title", 256],
    ["body", 65_536],
  ] as const) {
    const message = `${field} is too long (maximum is ${max} characters)`;
    if (String(fields[field] ?? "").length > max) throw invalid(resource, { field, message });
  }
}
