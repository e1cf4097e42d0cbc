import { shortCommit } from "../base/text.ts";
import type { Clone } from "../workspace/clone.ts";
import type { Start } from "../workspace/types.ts";

/** Why work on `files`, begun at the start commit, no longer fits the base. Undefined if it still does. */
export async function baseDrift(
  clone: Clone,
  start: Start,
  files: () => Promise<string[]>,
): Promise<string | undefined> {
  const tip = await clone.fetchBranch(start, start.base);
  if (tip === start.commit) return undefined;
  if (!tip) return `The branch ${start.base} is gone.`;
  if (!(await clone.isAncestor(start.commit, tip))) {
    return `The start commit ${shortCommit(start.commit)} is no longer on ${start.base}: its history was rewritten.`;
  }
  const ours = new Set(await files());
  const shared = (await clone.changedFiles(start.commit, tip)).filter((file) => ours.has(file));
  return shared.length > 0
    ? `Since the start, ${start.base} has changed the same files: ${shared.slice(0, 5).join(", ")}.`
    : undefined;
}
