import { clip } from "../base/text.ts";
import { git, gitBytes, items } from "./git.ts";
import type { Diff } from "./types.ts";

const LONGEST_PATCH = 100_000;
const STATUSES: Record<string, Diff["files"][number]["status"]> = { A: "added", D: "deleted" };

/** Between two commits or trees. */
export async function filesBetween(gitDir: string, from: string, to: string): Promise<string[]> {
  return from === to ? [] : items(await git(gitDir, ["diff-tree", "-r", "-z", "--name-only", from, to]));
}

export async function diffBetween(gitDir: string, from: string, to: string): Promise<Diff> {
  const [names, patch] = await Promise.all([
    git(gitDir, ["diff-tree", "-r", "-z", "--name-status", from, to]),
    gitBytes(gitDir, ["diff-tree", "-r", "--patch", from, to], { maxBytes: 4 * LONGEST_PATCH }),
  ]);
  const files = items(names).flatMap((path, index, all) =>
    index % 2 === 1 ? [{ path, status: STATUSES[all[index - 1] ?? ""] ?? ("edited" as const) }] : [],
  );
  return { files, patch: clip(String(patch), LONGEST_PATCH) };
}
