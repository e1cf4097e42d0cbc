import { DAY, MINUTE } from "../base/time.ts";
import { type Schedule, timesOfDay } from "../schedule/period.ts";
import { wallTimeAt } from "../schedule/wall-clock.ts";
import type { Machine } from "./types.ts";

export type CalendarEntry = { Hour?: number; Minute: number };

const MINUTES_A_DAY = DAY / MINUTE;
const MOST_ENTRIES = 60;

/**
 * launchd knows only the system's zone, so this lists each time of day that a schedule falls on there in the coming
 * year. Days are left out: a tick with nothing due starts nothing.
 */
export function calendarEntries(schedules: Schedule[], machine: Machine): CalendarEntry[] {
  const times = new Set<number>();
  for (const { cron, timezone } of schedules) {
    const { hours, minutes } = timesOfDay(cron);
    for (const lead of leadsOver(timezone, machine)) {
      for (const time of hours.flatMap((hour) => minutes.map((minute) => hour * 60 + minute))) {
        times.add((time + lead + 2 * MINUTES_A_DAY) % MINUTES_A_DAY);
      }
    }
  }
  const sorted = [...times].sort((a, b) => a - b);
  if (sorted.length > MOST_ENTRIES) return [...new Set(sorted.map((time) => time % 60))].map((Minute) => ({ Minute }));
  return sorted.map((time) => ({ Hour: Math.floor(time / 60), Minute: time % 60 }));
}

/** By how many minutes the system's clock leads the zone's, on the days of the coming year. */
function leadsOver(zone: string, { timezone, now }: Machine): Set<number> {
  const days = Array.from({ length: 366 }, (_, day) => now.getTime() + day * DAY);
  return new Set(days.map((day) => (wallTimeAt(timezone, day) - wallTimeAt(zone, day)) / MINUTE));
}
