import { checkSlackSetUp, usesSlack } from "../config/audience.ts";
import { isLocal } from "../config/repo.ts";
import { NIGHTLY } from "../config/schedules.ts";
import { checkSource, planRun } from "../schedule/plan.ts";
import type { ServiceSpec } from "../service/service.ts";
import type { Context } from "../store/home.ts";
import { catalogueOf } from "./catalogue.ts";
import { scriptPath } from "./loop.ts";

/** What would stop a scheduled run before it began. Better told now than at 02:00. */
export async function checkJobs({ home, config }: Context): Promise<void> {
  checkSlackSetUp(config);
  for (const job of config.jobs.filter(({ cron }) => cron)) {
    checkSource(config, job);
    planRun(config, job, await catalogueOf(home)(job.routine, job.locate([])), new Date());
  }
}

export function specOf({ home, config }: Context): ServiceSpec {
  const crons = new Set(config.jobs.flatMap(({ cron }) => cron ?? []));
  const schedules = (crons.size > 0 ? [...crons] : [NIGHTLY]).map((cron) => ({ cron, timezone: config.timezone }));
  const listens = usesSlack(config) && "SLACK_APP_TOKEN" in config.secrets;
  const sources = config.repos.filter(isLocal).map(({ source }) => source);
  return { home: home.path, script: scriptPath(), schedules, listens, sources, env: process.env };
}
