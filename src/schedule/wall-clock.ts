import { DAY } from "../base/time.ts";

/** What a zone's clocks show, as the milliseconds at which UTC's clocks show the same. */
export type WallTime = number;

const formats = new Map<string, Intl.DateTimeFormat>();

export function wallTimeAt(timezone: string, instant: number): WallTime {
  return instant + offsetAt(timezone, instant);
}

/** When the clocks first reach this time: the first of a repeated time, and the end of the gap for a skipped one. */
export function instantOf(timezone: string, wall: WallTime): number {
  const byOldOffset = wall - offsetAt(timezone, wall - DAY);
  if (wallTimeAt(timezone, byOldOffset) === wall) return byOldOffset;
  const byNewOffset = wall - offsetAt(timezone, wall + DAY);
  if (wallTimeAt(timezone, byNewOffset) === wall) return byNewOffset;
  return changeBetween(timezone, byNewOffset, byOldOffset);
}

/** The latest time the clocks have shown so far. It stands still while they repeat an hour. */
export function furthestWallTime(timezone: string, instant: number): WallTime {
  const wall = wallTimeAt(timezone, instant);
  const firstShown = instantOf(timezone, wall);
  return firstShown === instant ? wall : wallTimeAt(timezone, changeBetween(timezone, firstShown, instant) - 1);
}

/** The instant at which the offset changes, given one instant on each side of it. */
function changeBetween(timezone: string, earlier: number, later: number): number {
  const oldOffset = offsetAt(timezone, earlier);
  let [low, high] = [earlier, later];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (offsetAt(timezone, middle) === oldOffset) low = middle;
    else high = middle;
  }
  return high;
}

function offsetAt(timezone: string, instant: number): number {
  // Building a format costs far more than using one.
  const format =
    formats.get(timezone) ?? new Intl.DateTimeFormat("en-US", { timeZone: timezone, timeZoneName: "longOffset" });
  formats.set(timezone, format);
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(format.format(instant)) ?? [];
  return (sign === "+" || !sign ? 1000 : -1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
