import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { Problem } from "../base/problem.ts";
import { timestamp, toMs } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import type { Outline } from "../engine/options.ts";
import { unlessDamaged, withFolderLock } from "../store/document.ts";
import type { Context, Home } from "../store/home.ts";
import { lastEntry } from "../store/last-entry.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";
import { type SeriesEntry, series as seriesSchema } from "../store/records/home.ts";
import type { RunStore } from "../store/run.ts";
import { missedPeriods } from "./due.ts";
import type { Plan } from "./plan.ts";

export const SERIES_LENGTH = 100;
const USUAL_LIMITS = { time: "1h", attempts: 20 };
const USUAL_DEADLINE = "23h";

export interface Opening {
  trigger: Checkpoint["trigger"];
  owner: string;
  /** Make a successor to the period's run. */
  again?: boolean;
  queued?: boolean;
}

/** An entry counts only once its run's checkpoint is written, so a crash in between cannot lose the night. */
export function startedRuns(home: Home, { repo, routine }: Job): SeriesEntry[] {
  const entries = home.series(repo, routine).read();
  const last = entries.at(-1);
  return last && !home.run(last.id).checkpoint.exists() ? entries.slice(0, -1) : entries;
}

/** As `startedRuns`, but only the last if that settles the caller's question, as it does on every idle pass. */
export function recentRuns(home: Home, job: Job, settles: (last: SeriesEntry) => boolean): SeriesEntry[] {
  const last = lastEntry(home.series(job.repo, job.routine).path, seriesSchema);
  return last && settles(last) && home.run(last.id).checkpoint.exists() ? [last] : startedRuns(home, job);
}

export function findRun(home: Home, { job, period, key }: Plan<Outline>): SeriesEntry | undefined {
  const isWanted = (entry: SeriesEntry): boolean => entry.period === period && entry.key === key;
  return recentRuns(home, job, isWanted).findLast(isWanted);
}

/** The period's run: found, or else made. */
export function openRun({ home }: Context, plan: Plan<Outline>, opening: Opening): RunStore {
  const { job, period, key, schedule, slot, now } = plan;
  const series = home.series(job.repo, job.routine);
  home.prepare();
  return withFolderLock(dirname(series.path), () => {
    const found = findRun(home, plan);
    if (found && !opening.again) return home.run(found.id);
    if (found && home.run(found.id).isRunning())
      throw new Problem(`${found.id} is still at work.`, "Wait for it, or end it with `sereno stop`.");

    const earlier = startedRuns(home, job);
    let successor = found ? found.successor + 1 : 0;
    while (opening.again && home.run(plan.idOf(successor)).checkpoint.exists()) successor += 1;
    const run = home.run(plan.idOf(successor));
    const createdAt = timestamp(now.getTime());
    const entry = {
      id: run.id,
      period,
      key,
      successor,
      createdAt,
      trigger: opening.trigger,
      slot: schedule && slot && { ...schedule, firesAt: slot.firesAt },
    };
    for (const { id } of earlier.slice(0, 1 - SERIES_LENGTH))
      rmSync(home.run(id).logDir, { recursive: true, force: true });
    series.replace(() => [...earlier.slice(1 - SERIES_LENGTH), entry]);
    // Older than the series remembers, or the series was damaged.
    if (run.checkpoint.exists()) return run;

    const predecessor = earlier.findLast((other) => other.key === key)?.id;
    const neverRan = predecessor
      ? unlessDamaged(
          () => supersede(home.run(predecessor), run.id, period),
          () => [],
        )
      : [];
    const passedOver = schedule && slot ? missedPeriods(earlier, schedule, slot, home.pauses.read(), job.repo) : [];
    home.index.add(run.id);
    home.markOpen(run);
    run.checkpoint.create({
      ...describe(plan, opening),
      id: run.id,
      createdAt,
      predecessor,
      missed: [...neverRan, ...passedOver],
    });
    return run;
  });
}

function describe(
  { job, routine, timezone, period, key }: Plan<Outline>,
  { trigger, owner, queued }: Opening,
): Omit<Checkpoint, "id" | "createdAt" | "missed"> {
  const { time = USUAL_LIMITS.time, attempts = USUAL_LIMITS.attempts, money } = { ...routine.limits, ...job.limits };
  const { repo, options, expiresIn = routine.expiresIn ?? USUAL_DEADLINE } = job;
  const limits = { timeMs: toMs(time), attempts, money };
  return {
    routine: routine.name,
    version: routine.version,
    repo,
    timezone,
    period,
    key,
    owner,
    trigger,
    queued,
    options,
    expiresIn,
    limits,
    events: [],
  };
}

/** Tells the run before that its time is over. If it never got as far as a report, its periods count as missed. */
function supersede(run: RunStore, by: string, period: string | undefined): string[] {
  if (run.checkpoint.read().ending?.status === "done") return [];
  return run.checkpoint.update((saved) => {
    saved.superseded ??= { by, at: timestamp() };
    if (saved.ending || run.report(0).exists() || run.isRunning()) return [];
    return [...saved.missed, ...(saved.period && saved.period !== period ? [saved.period] : [])];
  });
}
