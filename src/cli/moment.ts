import { momentOf } from "../schedule/period.ts";

const WITH_ZONE = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;

/** An ISO date or time. One that names no zone is in the configured one. */
export function parseMoment(text: string, timezone: string): Date {
  const day = WITH_ZONE.exec(text)?.[1];
  // Date would take 30 February for 2 March.
  if (day) momentOf(day, "UTC");
  return day && !Number.isNaN(Date.parse(text)) ? new Date(text) : momentOf(text, timezone);
}
