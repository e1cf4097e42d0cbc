import { digest } from "../base/digest.ts";
import { resume } from "../engine/control.ts";
import { findRun, openRun } from "../schedule/open.ts";
import type { Plan } from "../schedule/plan.ts";
import { ownerOf } from "../schedule/start.ts";
import type { Context } from "../store/home.ts";
import { isHeldUp } from "../store/records/checkpoint.ts";
import type { RunStore } from "../store/run.ts";
import { follow, type RunFlags } from "./follow.ts";
import { makeLoop } from "./loop.ts";
import { say } from "./output.ts";

export async function runByHand(
  flags: RunFlags & { again?: boolean },
  context: Context,
  plan: Plan,
): Promise<RunStore> {
  const { home } = context;
  const owner = await ownerOf(context);
  const isKnown = !flags.again && findRun(home, plan) !== undefined;
  const run = openRun(context, plan, { trigger: "hand", owner, again: flags.again ?? false });
  const checkpoint = run.checkpoint.read();
  const { predecessor, options } = checkpoint;
  if (isHeldUp(checkpoint)) resume(context, run, owner, plan.job);
  else if (isKnown) {
    const differs = digest(options) === digest(plan.job.options) ? "" : ", with other options";
    say(`${plan.period ? "This period" : plan.key} already has its run${differs}. Add --again for a new one.`);
  }
  const loop = makeLoop(context, { attended: true });
  // An approval that is waiting in the last run's thread must count before this run looks at the repository.
  if (predecessor && home.isOpen(predecessor)) await loop.tendIfFree(home.run(predecessor));
  await follow(flags, loop, run);
  return run;
}
