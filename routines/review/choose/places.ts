import { SEVERITIES, type Skip, type Update } from "../data.ts";
import { byText, groupBy } from "../names.ts";

const BUMPS = ["patch", "minor", "major"];

/** Advisories by severity, then deprecated packages, then patches, minors and majors. */
function rankOf({ fixes, deprecated, bump }: Update): number {
  if (fixes.length > 0) return Math.min(...fixes.map(({ severity }) => SEVERITIES.indexOf(severity)));
  return SEVERITIES.length + (deprecated ? 0 : 1 + BUMPS.indexOf(bump));
}

export function unitsOf(updates: Update[]): Update[][] {
  return [...groupBy(updates, ({ unit }) => unit).values()];
}

/** Fills the places in order of rank. A unit takes one place, and so does a group. */
export function fillPlaces(candidates: Update[], places: number): { updates: Update[]; skipped: Skip[] } {
  const ranked = candidates.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || byText(a.name, b.name) || byText(a.from, b.from),
  );
  const placeOf = (unit: Update[]): string => {
    const group = unit.find((update) => update.group)?.group;
    return group ? `group ${group}` : `unit ${unit[0]?.unit}`;
  };
  const filled = [...groupBy(unitsOf(ranked), placeOf).values()];
  const reason = `waits for a place (maxUpdates is ${places})`;
  return { updates: filled.slice(0, places).flat(2), skipped: putOff(filled.slice(places).flat(2), reason) };
}

export function putOff(updates: Update[], reason: string, kind: Skip["kind"] = "waiting"): Skip[] {
  return updates.map(({ name, to }) => ({ name, kind, reason: `${to} ${reason}` }));
}
