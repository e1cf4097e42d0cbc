import { type Advisory, SEVERITIES } from "../data.ts";
import type { Release } from "../lookup/packument.ts";
import { affects, compare, isPrerelease, lineOf } from "../versions.ts";
import type { Facts, Used } from "./facts.ts";
import { firmObjection, isOffered, isOldEnough, newerThan } from "./rules.ts";

/** The releases that pass `isGood` and may be used as a fix, the least disruptive first. */
export function waysOut(used: Used, isGood: (release: Release) => boolean, facts: Facts): Release[] {
  const usable = newerThan(used, facts).filter(
    (release) => isOffered(used, release, facts) && isGood(release) && !firmObjection(used, release, facts),
  );
  // The nearest line; in it the highest that is old enough, or else the smallest step into the young ones.
  return usable.sort((a, b) => {
    const order = compare(a.version, b.version);
    if (lineOf(a.version) !== lineOf(b.version)) return order;
    const [oldA, oldB] = [isOldEnough(a, facts), isOldEnough(b, facts)];
    if (oldA !== oldB) return oldA ? -1 : 1;
    return oldA ? -order : order;
  });
}

/** The releases that fix any of the advisories, those that fix the worst and the most first. */
export function fixesFor(used: Used, advisories: Advisory[], facts: Facts): Release[] {
  const worth = ({ version }: Release): number =>
    advisories.reduce((sum, flaw) => sum + (affects(flaw, version) ? 0 : 100 ** -SEVERITIES.indexOf(flaw.severity)), 0);
  return waysOut(used, (release) => worth(release) > 0, facts).sort((a, b) => worth(b) - worth(a));
}

/** Why `waysOut` found nothing for an advisory. */
export function whyNoFix(used: Used, advisory: Advisory, facts: Facts): string {
  const failure = facts.failures.get(used.name);
  if (failure) return `whether it has a fix is unknown: ${failure}`;
  const safe = newerThan(used, facts).filter(({ version }) => !affects(advisory, version));
  const offered = safe.filter((release) => isOffered(used, release, facts));
  const nearest = offered.find(({ version }) => lineOf(version) === lineOf(used.version)) ?? offered[0];
  if (nearest) return `the fix, ${nearest.version}, ${firmObjection(used, nearest, facts)?.reason ?? "cannot be used"}`;
  const stable = safe.findLast(({ version }) => !isPrerelease(version));
  if (stable) return `the only fix, ${stable.version}, is above the latest tag`;
  const early = safe.at(-1);
  if (early) return `the only fix is a prerelease, ${early.version}`;
  const [newest] = newerThan(used, facts);
  const note =
    newest && isPrerelease(newest.version) ? `, and the prerelease ${newest.version} is in its range too` : "";
  return `no fix has been published${note}`;
}
