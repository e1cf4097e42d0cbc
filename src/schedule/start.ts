import * as z from "zod";
import { timestamp } from "../base/time.ts";
import type { Config, Job } from "../config/config.ts";
import type { Outline } from "../engine/options.ts";
import type { Context } from "../store/home.ts";
import type { Pause, SeriesEntry } from "../store/records/home.ts";
import type { RunStore } from "../store/run.ts";
import { isServed, missedPeriods } from "./due.ts";
import { findRun, openRun } from "./open.ts";
import { pauseAt } from "./pauses.ts";
import { latestSlot } from "./period.ts";
import { checkSource, planRun } from "./plan.ts";
import { newQueue, openScheduled, servedByQueue } from "./queues.ts";

/** It needs no routine loaded, since this is all that an idle tick does. */
export function isJobDue(
  { timezone }: Config,
  { cron, repo }: Job,
  started: SeriesEntry[],
  pauses: Pause[],
  now: Date,
): boolean {
  if (!cron) return false;
  const slot = latestSlot({ cron, timezone }, now);
  if (pauseAt(pauses, timestamp(now.getTime()), repo) || pauseAt(pauses, slot.firesAt, repo)) return false;
  return !isServed(started, slot);
}

/** Undefined if the period turns out to have its run, or has a queue instead. */
export async function startJob(
  context: Context,
  job: Job,
  outlineOf: (job: Job) => Promise<Outline>,
  now: Date,
): Promise<RunStore | undefined> {
  checkSource(context.config, job);
  const plan = planRun(context.config, job, await outlineOf(job), now);
  if (plan.routine.queue && plan.key === undefined) {
    const { limit } = z.object({ limit: z.int().optional() }).parse(plan.options);
    const { schedule, slot } = plan;
    const { home } = context;
    const settings = {
      due: schedule && slot && { ...schedule, firesAt: slot.firesAt },
      missed: schedule && slot && missedPeriods(servedByQueue(home, job), schedule, slot, home.pauses.read(), job.repo),
      owner: await ownerOf(context),
      trigger: "schedule",
      period: plan.period,
      limit,
      forever: false,
    } as const;
    return void openScheduled(home, newQueue(job, settings));
  }
  if (findRun(context.home, plan)) return undefined;
  return openRun(context, plan, { trigger: "schedule", owner: await ownerOf(context) });
}

let userName: Promise<string> | undefined;

/** The person at this machine. */
export async function ownerOf({ config }: Context): Promise<string> {
  if (config.owner) return config.owner;
  userName ??= import("../workspace/git.ts").then(
    async ({ gitUserName }) => (await gitUserName()) ?? process.env.USER ?? "the owner",
  );
  return userName;
}
