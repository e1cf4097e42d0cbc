import { Problem } from "../base/problem.ts";
import type { Home } from "../store/home.ts";
import { Clone } from "../workspace/clone.ts";
import { safe } from "./plain.ts";
import { changeAt, latestCommit, type RunRecords } from "./records.ts";

export type DiffLineKind = "file" | "header" | "hunk" | "added" | "removed" | "context";

/** Other views drop these. Whoever approves a change must see that it holds them. */
const UNSEEN = /\r(?!\n)|[^\P{Cc}\n\t\r]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A commit of the run against its start, or the base that it has merged in; by default, the commit that the run is about. */
export async function diffOf(
  home: Home,
  records: RunRecords,
  { commit = latestCommit(records), maxBytes }: { commit?: string | undefined; maxBytes?: number } = {},
): Promise<string> {
  const { id, repo, start } = records.checkpoint;
  if (!start || !commit) return "";
  const clone = new Clone(home.repoDir(repo), repo);
  const from = changeAt(records, commit)?.base ?? start.commit;
  // The diff needs both, and git can look for them at once.
  const [isKept] = await Promise.all([clone.holds(commit), clone.holds(from)]);
  if (!isKept)
    throw new Problem(
      `The commit of ${id} has been aged out.`,
      "`sereno show` still has its report; `keepLogs` sets how long commits stay.",
    );
  return clone.diff(from, commit, maxBytes);
}

/** Judged by place as well as by first character, since an added `++ x` looks like a header. */
export function diffLines(diff: string): { kind: DiffLineKind; text: string }[] {
  let isInHunk = false;
  const kindOf = (text: string): DiffLineKind => {
    if (text.startsWith("diff ") || text.startsWith("@@")) {
      isInHunk = text.startsWith("@@");
      return isInHunk ? "hunk" : "file";
    }
    if (!isInHunk) return "header";
    return text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "context";
  };
  return safe(diff.replace(UNSEEN, codePoint))
    .split("\n")
    .map((text) => ({ kind: kindOf(text), text }));
}

function codePoint(character: string): string {
  return `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
}
