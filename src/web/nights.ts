// What happened on which night, read from the series alone, so that past runs cost nothing.
import { DAY, timestamp } from "../base/time.ts";
import { type Job, jobFor } from "../config/config.ts";
import { missedPeriods } from "../schedule/due.ts";
import { SERIES_LENGTH, startedRuns } from "../schedule/open.ts";
import { overdueSlot } from "../schedule/overview.ts";
import { latestSlot, localDate } from "../schedule/period.ts";
import { unlessDamaged } from "../store/document.ts";
import type { Context } from "../store/home.ts";
import type { SeriesEntry } from "../store/records/home.ts";
import { type RunRow, rowsOf } from "../views/summary.ts";

/** The most pressing comes first, and stands for a night with several runs. */
export const MARKS = [
  "asking",
  "failed",
  "missed",
  "unfinished",
  "applied",
  "closed",
  "done",
  "paused",
  "older",
] as const;
export type Mark = (typeof MARKS)[number];

export interface Night {
  date: string;
  mark: Mark | undefined;
  runs: RunRow[];
}

/** `count` dates up to `back` days before today, oldest first. */
export function datesUpTo(today: string, back: number, count: number): string[] {
  const first = Date.parse(today) - (back + count - 1) * DAY;
  return Array.from({ length: count }, (_, index) => timestamp(first + index * DAY).slice(0, 10));
}

export function nightOf({ period, createdAt }: SeriesEntry, timezone: string): string {
  return period?.slice(0, 10) ?? localDate(timezone, new Date(createdAt));
}

/** The configured jobs, and those that were only ever run by hand, by name. */
export function jobsOf({ home, config }: Context): Job[] {
  const configured = new Set(config.jobs.map(({ repo, routine }) => home.series(repo, routine).path));
  const byHand = home
    .allSeries()
    .filter(({ path }) => !configured.has(path))
    .flatMap((series) =>
      orNone(() => {
        const last = series.read().findLast(({ id }) => home.run(id).checkpoint.exists());
        const checkpoint = last && home.run(last.id).checkpoint.read();
        return checkpoint ? [{ ...jobFor(config, checkpoint.repo, checkpoint.routine), cron: undefined }] : [];
      }),
    );
  return [...config.jobs, ...byHand].sort((a, b) => a.repo.name.localeCompare(b.repo.name));
}

export function nightsOf(context: Context, job: Job, dates: string[], now: Date): Night[] {
  const { home, config } = context;
  const entries = orNone(() => startedRuns(home, job));
  const dated = entries.map((entry) => ({ id: entry.id, date: nightOf(entry, config.timezone) }));
  const shown = dated.filter(({ date }) => dates.includes(date));
  // A run records the periods missed before it, so the first run after these dates knows of the last of them.
  const witnesses = [...shown, ...dated.filter(({ date }) => date > (dates.at(-1) ?? "")).slice(0, 1)];
  const rows = rowsOf(witnesses.map(({ id }) => home.run(id)));
  const missed = [...rows.flatMap((row) => row.missed), ...missedSince(context, job, entries, now)];
  const dayOf = (ms: number): string => localDate(config.timezone, new Date(ms));
  const pauses = orNone(() => home.pauses.read())
    .filter(({ repo = job.repo.name }) => repo === job.repo.name)
    .map(({ from, until }) => ({ first: dayOf(Date.parse(from)), last: dayOf(Date.parse(until) - 1) }));
  return dates.map((date) => {
    const runs = rows.filter((_, index) => witnesses[index]?.date === date);
    const marks = new Set(runs.map(markOf));
    if (missed.some((period) => period.startsWith(date))) marks.add("missed");
    if (pauses.some(({ first, last }) => first <= date && date <= last)) marks.add("paused");
    if (entries.length >= SERIES_LENGTH && date < (dated[0]?.date ?? "")) marks.add("older");
    return { date, runs, mark: MARKS.find((mark) => marks.has(mark)) };
  });
}

function markOf({ status, proposals }: RunRow): Mark {
  if (proposals.some((proposal) => proposal.status === "pending")) return "asking";
  if (status === "failed" || status === "closed") return status;
  if (status !== "done") return "unfinished";
  return proposals.some(({ status, decision }) => status === "applied" && decision?.verdict === "approve")
    ? "applied"
    : "done";
}

/** Those that no run has recorded yet, because none has started since. */
function missedSince({ home, config }: Context, job: Job, entries: SeriesEntry[], now: Date): string[] {
  if (!job.cron) return [];
  const schedule = { cron: job.cron, timezone: config.timezone };
  const slot = latestSlot(schedule, now);
  if (entries.at(-1)?.slot?.firesAt === slot.firesAt && entries.at(-1)?.key === undefined) return [];
  const pauses = orNone(() => home.pauses.read());
  const late = overdueSlot(config, job, entries, pauses, now);
  return [...missedPeriods(entries, schedule, slot, pauses, job.repo), ...(late ? [late.period] : [])];
}

/** A damaged file is the inbox's to report, and hides no other repository here. */
function orNone<T>(read: () => T[]): T[] {
  return unlessDamaged(read, () => []);
}
