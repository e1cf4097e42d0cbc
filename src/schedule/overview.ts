import { asProblem } from "../base/problem.ts";
import { MINUTE, timestamp } from "../base/time.ts";
import type { Config, Job } from "../config/config.ts";
import { currentAlerts } from "../store/alerts.ts";
import { Damaged } from "../store/document.ts";
import type { Home } from "../store/home.ts";
import type { Fault } from "../store/records/common.ts";
import type { Pause, SeriesEntry } from "../store/records/home.ts";
import type { Alert } from "../store/records/notice.ts";
import { toFault } from "../store/tries.ts";
import { type RunRow, rowsOf } from "../views/summary.ts";
import { recentRuns } from "./open.ts";
import { latestSlot, nextSlot, type Slot } from "./period.ts";
import { servedByQueue } from "./queues.ts";
import { isJobDue } from "./start.ts";

/** The service ticks every five minutes, so a start later than this means that it is not ticking. */
const LATE_MS = 15 * MINUTE;

/** A home at a glance. Its cost does not grow with the number of past runs. */
export interface Overview {
  alerts: Alert[];
  configFault: Fault | undefined;
  /** The unfinished runs, and the latest of each routine on each repository. */
  runs: RunRow[];
  overdue: { repo: string; routine: string; firesAt: string }[];
  pauses: Pause[];
  next: string | undefined;
}

/** A fault in the config or in a state file is part of the answer, since that is when it is needed most. */
export function overviewOf(home: Home, readConfig: () => Config, now: Date): Overview {
  const overview: Overview = { alerts: [], configFault: undefined, runs: [], overdue: [], pauses: [], next: undefined };
  function orNone<T>(read: () => T[]): T[] {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      overview.alerts.push({
        ...toFault(error),
        code: error.path,
        title: "a state file cannot be read",
        at: timestamp(),
        toldBy: {},
        runs: [],
      });
      return [];
    }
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
  const [newest] = config?.jobs.length ? [] : home.runs();
  const ids = new Set([...home.openRuns(), ...(newest ? [newest] : [])].map(({ id }) => id));
  for (const job of config?.jobs ?? []) {
    const started = orNone(() =>
      recentRuns(home, job, (last) => !config || !overdueSlot(config, job, [last], pauses, now)),
    );
    const last = started.at(-1);
    if (last) ids.add(last.id);
    if (!job.cron || !config) continue;
    const schedule = { cron: job.cron, timezone: config.timezone };
    const late = overdueSlot(config, job, [...started, ...orNone(() => servedByQueue(home, job))], pauses, now);
    if (late) overview.overdue.push({ repo: job.repo.name, routine: job.routine, firesAt: late.firesAt });
    overview.next = [nextSlot(schedule, now).firesAt, overview.next].sort()[0];
  }
  overview.runs = rowsOf([...ids].map((id) => home.run(id)));
  return overview;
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
