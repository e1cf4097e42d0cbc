import * as z from "zod";
import type { GitHubApi } from "./api.ts";
import { author, id, isSameName } from "./issues.ts";

/** Something said on an issue or a pull request: in its conversation, as a review, or on a line of its diff. */
export interface Remark {
  kind: "comment" | "review" | "line";
  id: string;
  url: string;
  author: string;
  body: string;
  /** sereno wrote it. The token's user also speaks for themselves. */
  isOwn: boolean;
  /** Of a review: APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED. */
  verdict?: string | undefined;
  commit?: string | undefined;
  /** Of a remark on a line: its file and line, and the id of its thread's first remark. */
  place?: string | undefined;
  thread?: string | undefined;
}

const PATHS = {
  comment: "/issues/{number}/comments",
  review: "/pulls/{number}/reviews",
  line: "/pulls/{number}/comments",
};

const reply = z.object({
  id,
  html_url: z.string(),
  user: author,
  body: z.string().nullish(),
  state: z.string().optional(),
  commit_id: z.string().nullish(),
  path: z.string().optional(),
  line: z.int().nullish(),
  in_reply_to_id: id.nullish(),
});

/** Hidden at the end of what sereno writes, so that it can be found after an unknown outcome. */
export function marker(mark: string): string {
  return `<!-- sereno:${mark} -->`;
}

export async function remarksOn(api: GitHubApi, number: number, kind: Remark["kind"]): Promise<Remark[]> {
  const [login, found] = await Promise.all([api.login(), api.list(PATHS[kind], z.array(reply), { number })]);
  return found
    .filter(({ state }) => state !== "PENDING")
    .map((said) => ({
      kind,
      id: said.id,
      url: said.html_url,
      author: said.user,
      body: said.body ?? "",
      isOwn: isSameName(said.user, login) && /^<!-- sereno:[\w-]+ -->$/.test(said.body?.split("\n").at(-1) ?? ""),
      verdict: said.state,
      commit: said.commit_id ?? undefined,
      place: said.path && (said.line ? `${said.path}:${said.line}` : said.path),
      thread: kind === "line" ? (said.in_reply_to_id ?? said.id) : undefined,
    }));
}

/** Gives its URL. */
export async function addComment(api: GitHubApi, number: number, body: string, thread?: string): Promise<string> {
  const path = thread ? `${PATHS.line}/{thread}/replies` : PATHS.comment;
  return (await api.send("POST", path, reply.pick({ html_url: true }), { number, body, thread })).html_url;
}
