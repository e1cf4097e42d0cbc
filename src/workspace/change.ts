import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { commitDraft, commitMessage, diffStat, filesWithMarkers } from "./commit.ts";
import { filesBetween } from "./diff.ts";
import { git } from "./git.ts";
import { newLog } from "./logs.ts";
import type { Watch, WorkingTree } from "./tree.ts";
import type { Change, ChangeOrigin, WorkspaceOptions } from "./types.ts";

/** All the commands of a change go to one log. */
export function watchChange({ logDir, progress }: WorkspaceOptions, name: string): Watch {
  let log: string | undefined;
  return (label, run) => {
    log ??= join(logDir, newLog(logDir, name));
    progress(label);
    appendFileSync(log, `$ ${label}\n`);
    return run(log);
  };
}

/** Merges, edits and commits in a tree that holds the change's parent. Undefined if that changes nothing. */
export async function makeChange(
  { clone, repo, start }: WorkspaceOptions,
  tree: WorkingTree,
  message: string,
  edit: (tree: WorkingTree) => unknown,
  { from, merge, parents: given }: ChangeOrigin,
): Promise<Change | undefined> {
  const { worktree } = tree.shell;
  const parent = from?.commit ?? start.commit;
  const parents = merge && !(await clone.isAncestor(merge.commit, parent)) ? [parent, merge.commit] : [parent];
  await worktree.setLeftovers([]);
  const unmerged = parents[1] ? await worktree.merge(parents[1]) : [];
  const merged = from || merge ? await worktree.save() : undefined;
  const marked = merged ? await filesWithMarkers(clone.gitDir, start.commit, merged) : [];
  tree.conflicts.push(...new Set([...unmerged, ...marked]));

  await edit(tree);

  if (tree.wasPrepared) {
    // Copied files are named even if ignored, since the edit may have changed what is ignored.
    const installed = (await worktree.leftovers()).filter((path) => !tree.written.has(path));
    await worktree.setLeftovers([...installed, ...tree.copied]);
  }
  const [saved, before] = await Promise.all([worktree.save(), git(clone.gitDir, ["rev-parse", `${parent}^{tree}`])]);
  if (saved === before && parents.length === 1) return undefined;

  const draft = {
    tree: saved,
    parents: given?.map(({ commit }) => commit) ?? parents,
    message: commitMessage(message, repo.commit?.message),
  };
  const [commit, stat] = await Promise.all([
    commitDraft(clone, repo, draft),
    diffStat(clone.gitDir, start.commit, saved),
  ]);
  const conflicts: string[] = [];
  if (merged && tree.conflicts.length > 0) {
    const edited = await filesBetween(clone.gitDir, merged, saved);
    for (const path of tree.conflicts) {
      // A conflict over a binary or a deleted file has no markers, and stands until the edit deals with the file.
      const isUntouched = !edited.includes(path) && !tree.written.has(path);
      if (isUntouched || /^(<{7}|>{7}) /m.test(String((await clone.snapshot(commit).read(path)) ?? "")))
        conflicts.push(path);
    }
  }
  return { commit, message: draft.message, ...stat, conflicts };
}
