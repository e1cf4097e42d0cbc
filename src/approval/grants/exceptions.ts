// What no grant covers. It is judged from git and the run's records. A routine's words can add to it, and take nothing away.

import { clip, shortCommit } from "../../base/text.ts";
import { cloneOf } from "../../github/connect.ts";
import type { Context } from "../../store/home.ts";
import type { Proposal } from "../../store/records/proposal.ts";
import { changeAt, type RunRecords } from "../../views/records.ts";
import { git } from "../../workspace/git.ts";
import { forkOf } from "../base-drift.ts";
import { flagCheck, namesFlag } from "./flags.ts";
import { protectedTouched } from "./touched.ts";

/** Why a person must decide this effect, whatever has been granted. */
export async function exceptionTo(
  context: Context,
  records: RunRecords,
  { effect, needsPerson }: Proposal,
): Promise<string | undefined> {
  const { checkpoint, work, agents, proposals } = records;
  const { repo, start } = checkpoint;
  if (agents.flatMap((call) => [call, ...call.subAgents]).some(({ risky }) => risky))
    return "The router called this work risky.";
  if (agents.length > 0 && agents.every(({ unjudged }) => unjudged))
    return "The router did not answer, so whether this work is risky is unknown.";
  const { commit } = effect;
  if (needsPerson || !commit || !start) return needsPerson;
  // Approving its pull request does not hand its merge to a grant.
  const earlier = proposals.find((other) => other.needsPerson && other.effect.commit === commit);
  if (earlier) return earlier.needsPerson;
  if (!changeAt(records, commit)) return "This run did not make that commit.";

  const clone = cloneOf(context, repo);
  const tip = (await clone.fetchBranch(start, start.base)) ?? start.commit;
  const fork = await forkOf(clone, tip, commit);
  const touched = await protectedTouched(clone, { tip, fork, commit }, repo.protect);
  if (touched.length > 0) return `It changes protected paths: ${clip(touched.join(", "), 300)}.`;

  if (effect.kind !== "merge") return undefined;
  // A repair on top of someone else's push must not carry it into the base.
  const merged = await git(clone.gitDir, ["rev-list", commit, `^${tip}`, `^${start.commit}`]);
  const foreign = merged.split("\n").find((each) => each && !changeAt(records, each));
  if (foreign) return `The branch holds ${shortCommit(foreign)}, which this run did not make.`;

  if (!repo.featureFlags) return undefined;
  const flag = typeof effect.flag === "string" ? effect.flag : undefined;
  if (!flag || !namesFlag(await clone.diff(fork, commit), flag)) return "The change names no feature flag.";
  const check = work.checks.findLast((found) => found.commit === commit && found.command === flagCheck(repo, flag));
  return check?.exitCode === 0 ? undefined : `The flag check did not pass for ${flag}.`;
}
