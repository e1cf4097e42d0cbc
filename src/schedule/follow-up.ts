import { jobFor } from "../config/config.ts";
import type { Routine } from "../engine/api.ts";
import type { Context } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import { findRun, openRun } from "./open.ts";
import { planRun } from "./plan.ts";

/** Opens the run that another has asked for. The next pass works on it. */
export function openFollowUp(context: Context, parent: RunStore, routine: Routine, options: object): void {
  const { repo, owner, trigger, routine: asker } = parent.checkpoint.read();
  const job = jobFor(context.config, repo, routine.name);
  const asked = { ...job, cron: undefined, options: { ...options, ...job.options } };
  const plan = planRun(context.config, asked, routine, new Date());
  if (findRun(context.home, plan)) return;
  const run = openRun(context, plan, { trigger, owner });
  run.checkpoint.update((saved) => Object.assign(saved, { askedBy: asker }));
  run.addEvent(`Started by ${parent.id}.`);
  parent.addEvent(`Started ${run.id}.`);
}
