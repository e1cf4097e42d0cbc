import * as z from "zod";
import { digest } from "../base/digest.ts";
import { type GitHubApi, undefinedOn } from "./api.ts";

export interface Issue {
  /** GitHub's id, which is not its number. */
  id: string;
  number: number;
  url: string;
  title: string;
  body: string;
  author: string;
  isOpen: boolean;
  isPull: boolean;
  labels: string[];
  assignees: string[];
  /** How many of its dependencies are open. Undefined if this GitHub does not say. */
  openBlockers: number | undefined;
  createdAt: string;
  updatedAt: string;
}

/** The latest time that a label was put on an issue. */
export interface Labelling {
  id: string;
  by: string;
  at: string;
}

/** Ids can pass 2^53. */
export const id = z.union([z.number(), z.bigint(), z.string()]).transform(String);
/** GitHub shows a deleted account as `ghost`. */
export const author = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "ghost");

export const issue = z
  .object({
    id,
    number: z.int(),
    html_url: z.string(),
    title: z.string(),
    body: z.string().nullish(),
    user: author,
    state: z.string(),
    pull_request: z.unknown().optional(),
    labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])),
    assignees: z.array(author).nullish(),
    issue_dependencies_summary: z.object({ blocked_by: z.int() }).nullish(),
    created_at: z.string(),
    updated_at: z.string(),
  })
  .transform(
    (found): Issue => ({
      id: found.id,
      number: found.number,
      url: found.html_url,
      title: found.title,
      body: found.body ?? "",
      author: found.user,
      isOpen: found.state === "open",
      isPull: Boolean(found.pull_request),
      labels: found.labels,
      assignees: found.assignees ?? [],
      openBlockers: found.issue_dependencies_summary?.blocked_by,
      createdAt: found.created_at,
      updatedAt: found.updated_at,
    }),
  );

/** Oldest first, so that a new issue changes only the last page. Pull requests are among them. */
export function openIssues(api: GitHubApi, label?: string): Promise<Issue[]> {
  return api.list("/issues", z.array(issue), { state: "open", sort: "created", direction: "asc", labels: label });
}

/** Undefined if it never was, or was deleted. */
export function getIssue(api: GitHubApi, number: number): Promise<Issue | undefined> {
  return api.get("/issues/{number}", issue, { number }).catch(undefinedOn(404, 410));
}

/** Closed ones too. An older Enterprise Server has no dependencies. */
export async function blockersOf(api: GitHubApi, number: number): Promise<Issue[]> {
  const path = "/issues/{number}/dependencies/blocked_by";
  return (await api.list(path, z.array(issue), { number }).catch(undefinedOn(404))) ?? [];
}

const event = z.object({
  id,
  event: z.string(),
  actor: author,
  created_at: z.string(),
  label: z.object({ name: z.string().nullable() }).optional(),
});

function eventsOf(api: GitHubApi, number: number): Promise<z.infer<typeof event>[]> {
  return api.list("/issues/{number}/events", z.array(event), { number });
}

/** GitHub tells neither labels nor logins apart by case. */
export function isSameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export async function labellingOf(api: GitHubApi, number: number, name: string): Promise<Labelling | undefined> {
  const found = (await eventsOf(api, number)).findLast(
    ({ event, label }) => event === "labeled" && isSameName(label?.name ?? "", name),
  );
  return found && { id: found.id, by: found.actor, at: found.created_at };
}

/** Work that is wanted only while an issue is open and has its label, from this one labelling. */
export const mandate = z.strictObject({ issue: z.int(), label: z.string(), labelling: z.string() });
export type Mandate = z.infer<typeof mandate>;

/** Why the work is no longer wanted. Undefined while it is. */
export async function endOf(api: GitHubApi, { issue, label, labelling }: Mandate): Promise<string | undefined> {
  const found = await getIssue(api, issue);
  if (!found?.isOpen) return `#${issue} is ${found ? "closed" : "gone"}.`;
  if (!found.labels.some((name) => isSameName(name, label))) return `#${issue} is no longer labelled ${label}.`;
  const latest = await labellingOf(api, issue, label);
  return latest?.id === labelling ? undefined : `#${issue} was labelled ${label} again, which gives it another run.`;
}

const LAST_EDIT = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;
const lastEdit = z.object({ repository: z.object({ issue: z.object({ lastEditedAt: z.string().nullable() }) }) });

/** When its title or text last changed. REST tells only of the title. */
export async function lastEditOf(api: GitHubApi, { number, body, updatedAt }: Issue): Promise<string | undefined> {
  const { repository } = await api.query(LAST_EDIT, { number }, lastEdit, digest([body, updatedAt]));
  const renames = (await eventsOf(api, number)).filter(({ event }) => event === "renamed");
  return [repository.issue.lastEditedAt ?? [], renames.map(({ created_at }) => created_at)].flat().sort().at(-1);
}

/** `author_association` would not do: any member of an organisation has one. */
export async function mayWrite(api: GitHubApi, login: string): Promise<boolean> {
  const found = await api
    .get("/collaborators/{login}/permission", z.object({ permission: z.string() }), { login })
    .catch(undefinedOn(404));
  return found?.permission === "admin" || found?.permission === "write";
}
