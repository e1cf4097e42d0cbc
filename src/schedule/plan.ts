import { existsSync } from "node:fs";
import { memo } from "../base/memo.ts";
import { BadInput } from "../base/problem.ts";
import type { Config, Job } from "../config/config.ts";
import { CONFIG_REMEDY } from "../config/parse.ts";
import { identityOf, isLocal } from "../config/repo.ts";
import type { Routine } from "../engine/api.ts";
import { type Outline, parseOptions } from "../engine/options.ts";
import { cronFault, latestSlot, localDate, type Schedule, type Slot, zoneFault } from "./period.ts";
import { runId } from "./run-id.ts";

/** A run as it would be, worked out before any write. */
export interface Plan<Known extends Outline = Routine> {
  job: Job;
  routine: Known;
  /** Parsed. The run stores `job.options`, as they were given. */
  options: unknown;
  timezone: string;
  now: Date;
  schedule: Schedule | undefined;
  slot: Slot | undefined;
  period: string | undefined;
  key: string | undefined;
  idOf(successor: number): string;
}

export function checkSchedules({ timezone, jobs, locate }: Config): void {
  const badZone = memo(`zone ${timezone}`, () => zoneFault(timezone) ?? "");
  if (badZone)
    throw new BadInput(`${locate(["timezone"])}: timezone ${badZone}`, "Use an IANA name such as Asia/Singapore.");
  for (const [cron, job] of new Map(jobs.map((each) => [each.cron, each]))) {
    const badCron = cron && memo(`cron ${cron}`, () => cronFault(cron) ?? "");
    if (badCron)
      throw new BadInput(
        `${job.locate(["schedule"])}: schedule ${badCron}`,
        `Write it in quotes, such as "0 2 * * *" for 02:00 each night, or write manual.`,
      );
  }
}

export function planRun<Known extends Outline>(
  { timezone }: Config,
  job: Job,
  routine: Known,
  now: Date,
  options: unknown = parseOptions(routine, job.options, job.locate),
): Plan<Known> {
  const schedule = job.cron ? { cron: job.cron, timezone } : undefined;
  const slot = schedule && latestSlot(schedule, now);
  const key = routine.key?.(options);
  const period = key !== undefined && routine.oncePerKey ? undefined : (slot?.period ?? localDate(timezone, now));
  const parts = {
    routine: routine.name,
    version: routine.version,
    repoName: job.repo.name,
    repoIdentity: identityOf(job.repo),
    timezone,
    period,
    key,
  };
  return {
    job,
    routine,
    options,
    timezone,
    now,
    schedule,
    slot,
    period,
    key,
    idOf: (successor) => runId({ ...parts, successor }),
  };
}

export function checkSource({ locate }: Config, { repo }: Job): void {
  if (!isLocal(repo) || existsSync(repo.source)) return;
  throw new BadInput(
    `${locate(["repos", repo.name, "source"])}: ${repo.source} does not exist.`,
    `A source is a path, a git URL, or owner/name. ${CONFIG_REMEDY}`,
  );
}
