import { readFileSync } from "node:fs";
import { asProblem } from "../base/problem.ts";
import { MINUTE, timestamp } from "../base/time.ts";
import type { Config, Job } from "../config/config.ts";
import { currentAlerts } from "../store/alerts.ts";
import { unlessDamaged } from "../store/document.ts";
import type { Home } from "../store/home.ts";
import type { Fault } from "../store/records/common.ts";
import type { Pause, SeriesEntry } from "../store/records/home.ts";
import type { Alert } from "../store/records/notice.ts";
import type { RunStore } from "../store/run.ts";
import { toFault } from "../store/tries.ts";
import { type RunRow, rowsOf } from "../views/summary.ts";
import { recentRuns } from "./open.ts";
import { latestSlot, nextSlot, type Slot } from "./period.ts";
import { servedByQueue } from "./queues.ts";
import { isJobDue } from "./start.ts";

/** The service ticks every five minutes, so a start later than this means that it is not ticking. */
const LATE_MS = 15 * MINUTE;
/** More than these would push what matters off the screen. */
const FINISHED_SHOWN = 10;

/** A home at a glance. Its cost does not grow with the number of past runs. */
export interface Overview {
  alerts: Alert[];
  configFault: Fault | undefined;
  /** The unfinished runs and, of the latest of each routine on each repository, the failed and the newest. */
  runs: RunRow[];
  /** How many others of those ended with nothing to tell. */
  leftOut: number;
  overdue: { repo: string; routine: string; firesAt: string }[];
  pauses: Pause[];
  next: string | undefined;
}

/** A fault in the config or in a state file is part of the answer, since that is when it is needed most. */
export function overviewOf(home: Home, readConfig: () => Config, now: Date): Overview {
  const overview: Overview = {
    alerts: [],
    configFault: undefined,
    runs: [],
    leftOut: 0,
    overdue: [],
    pauses: [],
    next: undefined,
  };
  function orNone<T>(read: () => T[]): T[] {
    return unlessDamaged(read, (error) => {
      overview.alerts.push({
        ...toFault(error),
        code: error.path,
        title: "a state file cannot be read",
        at: timestamp(),
        toldBy: {},
        runs: [],
      });
      return [];
    });
  }

  let config: Config | undefined;
  try {
    config = readConfig();
  } catch (error) {
    overview.configFault = toFault(asProblem(error));
  }
  overview.alerts.push(...orNone(() => currentAlerts(home)));
  const pauses = orNone(() => home.pauses.read());
  overview.pauses = pauses.filter(({ until }) => Date.parse(until) > now.getTime());
  const latest: SeriesEntry[] = [];
  if (config) {
    const { timezone } = config;
    const periods = new Map(cronsOf(config).map((cron) => [cron, latestSlot({ cron, timezone }, now).period]));
    for (const job of config.jobs) {
      const period = job.cron && periods.get(job.cron);
      const isCurrent = (last: SeriesEntry): boolean => !period || (last.period === period && last.key === undefined);
      const started = orNone(() =>
        recentRuns(home, job, (last) => isCurrent(last) || !overdueSlot(config, job, [last], pauses, now)),
      );
      const last = started.at(-1);
      if (last) latest.push(last);
      if (last && isCurrent(last)) continue;
      const late = overdueSlot(config, job, [...started, ...orNone(() => servedByQueue(home, job))], pauses, now);
      if (late) overview.overdue.push({ repo: job.repo.name, routine: job.routine, firesAt: late.firesAt });
    }
    overview.next = nextStart(config, now);
  }
  const [newest] = config?.jobs.length ? [] : home.runs();
  const ids = new Set([...home.openRuns(), ...(newest ? [newest] : [])].map(({ id }) => id));
  const finished = latest.filter(({ id }) => !ids.has(id)).sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
  const shown = finished.filter(({ id }, index) => index < FINISHED_SHOWN || !hasEndedQuietly(home.run(id)));
  overview.runs = rowsOf([...ids, ...shown.map(({ id }) => id)].map((id) => home.run(id)));
  overview.leftOut = finished.length - shown.length;
  return overview;
}

export function nextStart(config: Config, now: Date): string | undefined {
  return cronsOf(config)
    .map((cron) => nextSlot({ cron, timezone: config.timezone }, now).firesAt)
    .sort()[0];
}

function cronsOf({ jobs }: Config): string[] {
  return [...new Set(jobs.map(({ cron }) => cron))].filter((cron) => cron !== undefined);
}

/** A glance at one field. Whatever it cannot vouch for is read in full, which names any damage. */
function hasEndedQuietly({ checkpoint }: RunStore): boolean {
  try {
    return ["done", "closed"].includes(JSON.parse(readFileSync(checkpoint.path, "utf8")).ending.status);
  } catch {
    return false;
  }
}

/** The current slot, if the job has run before and should have run again by now. */
export function overdueSlot(
  config: Config,
  job: Job,
  started: SeriesEntry[],
  pauses: Pause[],
  now: Date,
): Slot | undefined {
  if (!job.cron || started.length === 0) return undefined;
  const slot = latestSlot({ cron: job.cron, timezone: config.timezone }, now);
  const isLate = now.getTime() - Date.parse(slot.firesAt) > LATE_MS;
  return isLate && isJobDue(config, job, started, pauses, now) ? slot : undefined;
}
