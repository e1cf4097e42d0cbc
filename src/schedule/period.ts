import { Cron, CronPattern } from "croner";
import { memo } from "../base/memo.ts";
import { asProblem, BadInput } from "../base/problem.ts";
import { MINUTE, timestamp } from "../base/time.ts";
import { furthestWallTime, instantOf, type WallTime, wallTimeAt } from "./wall-clock.ts";

export interface Schedule {
  cron: string;
  timezone: string;
}

/** One firing. A time that the clocks skip fires when the gap ends; one that they repeat fires the first time. */
export interface Slot {
  /** The local time that the cron names: 2026-08-08T02:00. */
  readonly slot: string;
  /** The local date, with the time (2026-08-08T0600) only if the schedule can fire twice a day. */
  readonly period: string;
  readonly firesAt: string;
}

/** The hours and minutes of the days on which a cron fires. */
export interface TimesOfDay {
  hours: number[];
  minutes: number[];
}

interface ParsedCron extends TimesOfDay {
  job: Cron;
}

const parsed = new Map<string, ParsedCron>();

/** The last slot that fired at or before `now`. */
export function latestSlot(schedule: Schedule, now: Date): Slot {
  return slotsAround(schedule, now).latest;
}

/** The first slot that fires after `now`. Slots that a clock change brings to one instant count as the last of them. */
export function nextSlot(schedule: Schedule, now: Date): Slot {
  return slotsAround(schedule, now).next;
}

/** Most repositories share a schedule, and every pass until the next slot asks the same. */
function slotsAround(schedule: Schedule, now: Date): { latest: Slot; next: Slot } {
  const instant = now.getTime();
  return memo(
    `slots ${schedule.timezone} ${schedule.cron}`,
    () => ({ latest: findLatest(schedule, instant), next: findNext(schedule, instant) }),
    ({ latest, next }) => Date.parse(latest.firesAt) <= instant && instant < Date.parse(next.firesAt),
  );
}

function findLatest(schedule: Schedule, instant: number): Slot {
  const reached = furthestWallTime(schedule.timezone, Math.floor(instant / MINUTE) * MINUTE);
  // croner leaves out a slot that is exactly at the time it is given.
  const [wall] = parse(schedule.cron).job.previousRuns(1, new Date(reached - (reached % MINUTE) + 1000));
  return slotAt(schedule, wall);
}

function findNext(schedule: Schedule, instant: number): Slot {
  const wall = parse(schedule.cron).job.nextRun(new Date(furthestWallTime(schedule.timezone, instant)));
  return findLatest(schedule, Date.parse(slotAt(schedule, wall).firesAt));
}

/** The latest `most` slots that fired strictly between two moments, oldest first. */
export function slotsBetween(schedule: Schedule, after: Date, before: Date, most: number): Slot[] {
  const slots: Slot[] = [];
  let end = before.getTime();
  while (slots.length < most) {
    const slot = findLatest(schedule, end - 1);
    end = Date.parse(slot.firesAt);
    if (end <= after.getTime()) break;
    slots.push(slot);
  }
  return slots.reverse();
}

export function timesOfDay(cron: string): TimesOfDay {
  const { hours, minutes } = parse(cron);
  return { hours, minutes };
}

export function localDate(timezone: string, now: Date): string {
  return timestamp(wallTimeAt(timezone, now.getTime())).slice(0, 10);
}

/** When the zone's clocks first reach a date (2026-08-08) or a time (2026-08-08T02:00, seconds optional). */
export function momentOf(localDateTime: string, timezone: string): Date {
  const [, date, time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/.exec(localDateTime.trim()) ?? [];
  const wall: WallTime = Date.parse(`${date}T${time}Z`);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(wall) || !timestamp(wall).startsWith(`${date}T${time}`)) {
    throw new BadInput(`"${localDateTime}" is not a date or time.`, "Write it as 2026-08-08 or 2026-08-08T02:00.");
  }
  return new Date(instantOf(timezone, wall));
}

/** Why this is no schedule, worded to follow the key's name; undefined if it is one. */
export function cronFault(cron: string): string | undefined {
  if (!/^(@(yearly|annually|monthly|weekly|daily|midnight|hourly)|[^\s:]+(\s+[^\s:]+){4})$/i.test(cron.trim())) {
    return 'needs five fields (minute, hour, day, month, weekday), such as "0 2 * * *", or a nickname such as @daily';
  }
  try {
    return parse(cron).job.nextRun(new Date(0)) ? undefined : "never fires: no date matches it";
  } catch (error) {
    return `is not a cron schedule: ${asProblem(error).message.replace(/^CronPattern: /, "")}`;
  }
}

/** Why this is no time zone, worded to follow the key's name; undefined if it is one. */
export function zoneFault(zone: string): string | undefined {
  const fault = `"${zone}" is not a known time zone.`;
  // Only some versions of Node take a bare offset, and the config must mean the same on all.
  if (!/^[A-Za-z]/.test(zone)) return fault;
  try {
    wallTimeAt(zone, 0);
    return undefined;
  } catch {
    return fault;
  }
}

/** croner works on wall-clock time alone: given a zone it is slow, and wrong around some clock changes. */
function parse(cron: string): ParsedCron {
  const known = parsed.get(cron);
  if (known) return known;
  const { hour, minute } = new CronPattern(cron.trim());
  const made = { job: new Cron(cron.trim(), { utcOffset: 0 }), hours: chosen(hour), minutes: chosen(minute) };
  parsed.set(cron, made);
  return made;
}

function chosen(flags: number[]): number[] {
  return flags.flatMap((flag, value) => (flag ? [value] : []));
}

function slotAt({ cron, timezone }: Schedule, wall: Date | null | undefined): Slot {
  if (!wall) throw new BadInput(`The schedule "${cron}" never fires.`, "Choose a day that its month has.");
  const { hours, minutes } = parse(cron);
  const slot = wall.toISOString().slice(0, 16);
  return {
    slot,
    period: hours.length * minutes.length > 1 ? slot.replace(":", "") : slot.slice(0, 10),
    firesAt: timestamp(instantOf(timezone, wall.getTime())),
  };
}
