import { putOff } from "../choose/places.ts";
import { copyKey, type ReviewData, type Update } from "../data.ts";
import { someOf } from "../names.ts";
import { forget, tell, withHolds } from "../nights/memory.ts";
import type { Culprit } from "./culprits.ts";
import type { Inspection } from "./inspect.ts";
import type { Failure } from "./trials.ts";

export type Blamed = Culprit<Update[], Failure>;

/** Follows the update in a sentence: `fails "npm test" together with b 1.1.0`. */
export function faultOf({ failure, together }: Blamed): string {
  const partner = together?.partner?.map(({ name, to }) => `${name} ${to}`);
  const company = together ? ` together with ${partner ? someOf(partner) : "several of the others"}` : "";
  return `${failure.refused ? "could not be applied" : `fails "${failure.command}"`}${company}`;
}

/** The data with some updates taken out. They are listed as skipped, and their advisories as not fixed. */
export function setAside(data: ReviewData, updates: Update[], reason: string, kind: "held" | "waiting"): ReviewData {
  const needed = new Map(updates.flatMap((update) => update.fixes.map((fix) => [copyKey(fix), update] as const)));
  const units = new Set(updates.map(({ unit }) => unit));
  return {
    ...data,
    updates: data.updates.filter(({ unit }) => !units.has(unit)),
    skipped: [...putOff(updates, reason, kind), ...data.skipped],
    advisories: data.advisories.map((finding) => {
      const fix = needed.get(copyKey(finding));
      return fix ? { ...finding, reason: `the fix, ${fix.name} ${fix.to}, ${reason}` } : finding;
    }),
  };
}

/** Holds the culprits back for later nights. `isNews` unless the owner has heard of them all. */
export function withCulprits(data: ReviewData, culprits: Blamed[], at: string): { data: ReviewData; isNews: boolean } {
  let result = { ...data, memory: forget(data.memory, "broken") };
  for (const culprit of culprits) {
    const [reason, cause] = [faultOf(culprit), culprit.failure.refused ? "refused" : "breaks"] as const;
    result = {
      ...setAside(result, culprit.unit, reason, "held"),
      memory: withHolds(result.memory, culprit.unit, { cause, reason, at }),
    };
  }
  // A refusal is tried again after some days, so it is remembered apart from its hold.
  const refused = culprits.filter(({ failure }) => failure.refused);
  const keys = refused.flatMap(({ unit }) => unit.map(({ name, to }) => `refused ${name} ${to}`));
  const { memory, isNews } = tell(result.memory, keys);
  return { data: { ...result, memory }, isNews: isNews || refused.length < culprits.length };
}

/** Nothing is called fixed while any copy in the new lockfile is in the advisory's range. */
export function readBack(data: ReviewData, { updates, remaining }: Inspection): ReviewData {
  const advisories = data.advisories.map(({ reason, ...finding }, i) => {
    const left = remaining[i];
    return left ? { ...finding, reason: reason ?? `the new lockfile still has ${finding.name} ${left}` } : finding;
  });
  return { ...data, updates, advisories };
}
