import * as z from "zod";
import type { GitHubApi } from "./api.ts";
import { author } from "./issues.ts";

export interface Pull {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  branch: string;
  base: string;
  head: string;
  /** Null while GitHub works it out. */
  mergeable: boolean | null;
  /** Such as `clean`, `behind` (the rules want it up to date) or `blocked` (they want a review or a check). */
  mergeState?: string | undefined;
  createdAt: string;
  author: string;
  /** The people and teams whose review is asked for and has not come. */
  requested: string[];
}

// Only the fields that sereno cannot do without are required.
const reply = z.object({
  number: z.int(),
  html_url: z.url(),
  state: z.enum(["open", "closed"]).default("open"),
  merged: z.boolean().optional(),
  merged_at: z.string().nullish(),
  draft: z.boolean().default(false),
  head: z.object({ ref: z.string(), sha: z.string().default(""), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ ref: z.string() }),
  mergeable: z.boolean().nullish(),
  mergeable_state: z.string().optional(),
  created_at: z.string().default(""),
  user: author,
  requested_reviewers: z.array(author).nullish(),
  requested_teams: z.array(z.object({ slug: z.string() }).transform(({ slug }) => slug)).nullish(),
});

function toPull(found: z.infer<typeof reply>): Pull {
  return {
    number: found.number,
    url: found.html_url,
    state: found.merged || found.merged_at ? "merged" : found.state,
    draft: found.draft,
    branch: found.head.ref,
    base: found.base.ref,
    head: found.head.sha,
    mergeable: found.mergeable ?? null,
    mergeState: found.mergeable_state,
    createdAt: found.created_at,
    author: found.user,
    requested: [...(found.requested_reviewers ?? []), ...(found.requested_teams ?? [])],
  };
}

export async function getPull(api: GitHubApi, number: number): Promise<Pull> {
  return toPull(await api.get("/pulls/{number}", reply, { number }));
}

/** The pull requests from this repository's `branch`, open or not. */
export async function pullsFrom(api: GitHubApi, branch: string): Promise<Pull[]> {
  const [owner] = api.repository.split("/");
  const found = await api.list("/pulls", z.array(reply), { state: "all", head: `${owner}:${branch}` });
  // GitHub ignores a filter that it does not understand, and sends every pull request.
  const isOurs = (name = api.repository): boolean => name.toLowerCase() === api.repository.toLowerCase();
  return found.filter(({ head }) => head.ref === branch && isOurs(head.repo?.full_name)).map(toPull);
}

export interface MergedPull {
  number: number;
  title: string;
  body: string;
  author: string;
  mergedAt: string;
}

const closed = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string().nullish(),
  user: author,
  merged_at: z.string().nullish(),
  updated_at: z.string(),
});

/** Those merged at `since` or later, oldest first. With no `since`, those among the hundred last touched. */
export async function mergedPulls(api: GitHubApi, since?: string): Promise<MergedPull[]> {
  const params = { state: "closed", sort: "updated", direction: "desc" };
  const found = await api.list("/pulls", z.array(closed), params, (pulls) =>
    pulls.some(({ updated_at }) => !since || updated_at < since),
  );
  return found
    .flatMap(({ number, title, body, user, merged_at: mergedAt }) =>
      mergedAt && mergedAt >= (since ?? "") ? [{ number, title, body: body ?? "", author: user, mergedAt }] : [],
    )
    .sort((a, b) => a.mergedAt.localeCompare(b.mergedAt) || a.number - b.number);
}

export interface NewPull {
  title: string;
  body: string;
  head: string;
  base: string;
  draft: boolean;
}

export async function createPull(api: GitHubApi, pull: NewPull): Promise<Pick<Pull, "number" | "url">> {
  const created = await api.send("POST", "/pulls", reply.pick({ number: true, html_url: true }), { ...pull });
  return { number: created.number, url: created.html_url };
}

export async function addLabels(api: GitHubApi, number: number, labels: string[]): Promise<void> {
  await api.send("POST", "/issues/{number}/labels", z.array(z.unknown()), { number, labels });
}

/** A name with a slash is a team. The author is left out, since GitHub would refuse the whole list. */
export async function requestReviews(api: GitHubApi, number: number, names: string[]): Promise<void> {
  const { user } = await api.get("/pulls/{number}", z.object({ user: author }), { number });
  const reviewers = names.filter((name) => !name.includes("/") && name.toLowerCase() !== user.toLowerCase());
  const teams = names.flatMap((name) => name.split("/").slice(1));
  if (reviewers.length + teams.length === 0) return;
  await api.send("POST", "/pulls/{number}/requested_reviewers", z.object({}), {
    number,
    reviewers,
    team_reviewers: teams,
  });
}

/** GitHub refuses unless the head is still `sha`. */
export async function mergePull(api: GitHubApi, number: number, sha: string, method: string): Promise<void> {
  await api.send("PUT", "/pulls/{number}/merge", z.object({ merged: z.literal(true) }), {
    number,
    sha,
    merge_method: method,
  });
}
