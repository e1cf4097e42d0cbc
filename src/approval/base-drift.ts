import { shortCommit } from "../base/text.ts";
import type { Clone } from "../workspace/clone.ts";
import { git } from "../workspace/git.ts";
import type { Start } from "../workspace/types.ts";

/** Why work that was begun at the start commit no longer fits the base. Undefined if it still does. */
export async function baseDrift(
  clone: Clone,
  start: Start,
  work: { files: string[] } | { commit: string },
): Promise<string | undefined> {
  const tip = await clone.fetchBranch(start, start.base);
  if (tip === start.commit) return undefined;
  if (!tip) return `The branch ${start.base} is gone.`;
  if (!(await clone.isAncestor(start.commit, tip))) {
    return `The start commit ${shortCommit(start.commit)} is no longer on ${start.base}: its history was rewritten.`;
  }
  const fork = "commit" in work ? await forkOf(clone, tip, work.commit) : start.commit;
  const ours = new Set("commit" in work ? await clone.changedFiles(fork, work.commit) : work.files);
  const shared = (await clone.changedFiles(fork, tip)).filter((file) => ours.has(file));
  return shared.length > 0
    ? `Since the start, ${start.base} has changed the same files: ${shared.slice(0, 5).join(", ")}.`
    : undefined;
}

/** Where a commit left the base. What came in by merging the base is no part of its work. */
export async function forkOf(clone: Clone, tip: string, commit: string): Promise<string> {
  await clone.need(commit);
  return git(clone.gitDir, ["merge-base", tip, commit]);
}
