import parseDuration from "parse-duration";
import prettyMs from "pretty-ms";
import * as z from "zod";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const WITH_UNITS = /^(\d+(\.\d+)? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+$/;
const NEEDS_UNIT = "needs a number and a unit, such as 30s, 15m, 23h or 3d";

/** A span as people write it. It stays text, so it can be stored and parsed again; `toMs` reads it. */
export const duration = z
  .string({ error: NEEDS_UNIT })
  .regex(WITH_UNITS, { error: NEEDS_UNIT, abort: true })
  .refine((span) => toMs(span) <= 3650 * DAY, "is longer than ten years");

export function toMs(span: string): number {
  return parseDuration(span) ?? Number.NaN;
}

export function formatSpan(ms: number): string {
  return prettyMs(ms, { unitCount: 2, secondsDecimalDigits: ms < MINUTE ? 1 : 0 });
}

/** The stored form of a moment, which sorts as text. */
export function timestamp(ms: number = Date.now()): string {
  return new Date(ms).toISOString();
}

export function hasPassed(moment: string): boolean {
  return Date.parse(moment) <= Date.now();
}

/** A wait that began in what is now the future is over too: the clock was put back. */
export function isWaitOver(since: string, until: string): boolean {
  return hasPassed(until) || !hasPassed(since);
}
