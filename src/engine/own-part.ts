import { forkOf } from "../approval/base-drift.ts";
import type { Clone } from "../workspace/clone.ts";
import { diffStat } from "../workspace/commit.ts";
import type { Change, Start } from "../workspace/types.ts";

/** Leaves out of a change what it got by merging the base. `tip` is the base as the run last fetched it. */
export async function ownPart(
  clone: Clone,
  start: Start,
  tip: string | undefined,
  change: Change | undefined,
): Promise<Change | undefined> {
  if (!change || !tip || !(await clone.isAncestor(start.commit, tip))) return change;
  const base = await forkOf(clone, tip, change.commit);
  return base === start.commit ? change : { ...change, base, ...(await diffStat(clone.gitDir, base, change.commit)) };
}
