// Which period is due, and which were passed over. Pure.
import { DAY } from "../base/time.ts";
import type { Repo } from "../config/schema.ts";
import type { Pause, SeriesEntry } from "../store/records/home.ts";
import { pauseAt } from "./pauses.ts";
import { type Schedule, type Slot, slotsBetween } from "./period.ts";

const MOST_MISSED = 400;
/** A run from further ahead than this was made under a wrong clock, and must not silence the nights until then. */
const CLOCK_SLACK_MS = 2 * DAY;

/** Has this slot's period had its run, under whatever version, zone or hour? */
export function isServed(entries: SeriesEntry[], { period, firesAt }: Slot): boolean {
  return entries.some((entry, index) => {
    if (entry.key !== undefined && entry.trigger === "hand") return false;
    if (entry.period === period) return true;
    const aheadMs = entry.slot ? Date.parse(entry.slot.firesAt) - Date.parse(firesAt) : Number.NaN;
    const isLater = aheadMs >= 0 || (entry.period ?? "") > period;
    return isLater && Math.abs(aheadMs) <= CLOCK_SLACK_MS && !wasClockFast(entry, entries.slice(index + 1));
  });
}

/** Shown by a later run with a much earlier date. Such a run speaks only for its own period. */
function wasClockFast({ createdAt }: SeriesEntry, later: SeriesEntry[]): boolean {
  return later.some((other) => Date.parse(createdAt) - Date.parse(other.createdAt) > CLOCK_SLACK_MS);
}

export function missedPeriods(
  entries: SeriesEntry[],
  schedule: Schedule,
  due: Slot,
  pauses: Pause[],
  repo: Repo,
): string[] {
  const last = entries.findLast(({ slot }) => slot)?.slot;
  // Slots of a new schedule were never due under the old one.
  if (last?.cron !== schedule.cron) return [];
  const served = new Set([due.period, ...entries.map(({ period }) => period)]);
  return slotsBetween(schedule, new Date(last.firesAt), new Date(due.firesAt), MOST_MISSED)
    .filter(({ period, firesAt }) => !served.has(period) && !pauseAt(pauses, firesAt, repo))
    .map(({ period }) => period);
}
