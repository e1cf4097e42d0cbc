import { DAY } from "../../../src/index.ts";
import type { Candidates } from "../choose/choose.ts";
import { fillPlaces, putOff } from "../choose/places.ts";
import { copyKey, type Finding, findingKey, type Hold, type ReviewData, type Update } from "../data.ts";
import { matches } from "../names.ts";
import { affects, compare } from "../versions.ts";
import type { Standing } from "./pulls.ts";

/** A package manager's refusal often passes, as when what it needs comes of age. */
const REFUSAL_LASTS_MS = 3 * DAY;

/** The holds that still matter: not undone, not overtaken by the project, and not run out. */
export function liveHolds(
  holds: Hold[],
  used: { name: string; version: string }[],
  retry: string[],
  now: Date,
): Hold[] {
  return holds.filter(
    (hold) =>
      !matches(retry, hold.name) &&
      !(hold.cause === "refused" && now.getTime() - Date.parse(hold.at) >= REFUSAL_LASTS_MS) &&
      used.some(({ name, version }) => name === hold.name && compare(version, hold.version) < 0),
  );
}

/** What is tried tonight. While a pull request is open, that is only the fixes for advisories that are new since. */
export function tonight(candidates: Candidates, standing: Standing, places: number): ReviewData {
  const { open, follow, memory, isApplying } = standing;
  const pullWith = (finding: Finding): number | undefined =>
    open.find(({ updates }) => updates.some((update) => mends(update, finding)))?.number;
  const isNew = (finding: Finding): boolean =>
    !pullWith(finding) && !open.some(({ known }) => known.includes(findingKey(finding)));
  const urgent = new Set(candidates.updates.filter(({ fixes }) => fixes.some(isNew)).map(({ unit }) => unit));
  const isFree = ({ unit }: Update): boolean => !isApplying && (open.length === 0 || urgent.has(unit));
  const { updates, skipped } = fillPlaces(candidates.updates.filter(isFree), places);

  const waitsFor = isApplying ? "waits for an approved proposal to be applied" : `waits for #${open[0]?.number}`;
  const waiting = candidates.updates.filter((update) => !isFree(update));
  const homeOf = ({ name, to }: Update): number | undefined =>
    open.find((pull) => pull.updates.some((update) => update.name === name && update.to === to))?.number;
  const chosen = new Set(updates.flatMap(({ fixes }) => fixes.map(copyKey)));
  const advisories = candidates.advisories.map((finding) => {
    if (chosen.has(copyKey(finding))) return finding;
    const number = pullWith(finding);
    const waits = isApplying || (open.length > 0 && !isNew(finding)) ? waitsFor : "waits for a place";
    return { ...finding, reason: number ? `the fix is in #${number}` : (finding.reason ?? `the fix ${waits}`) };
  });
  const next = updates.length === 0 && !isApplying ? follow : undefined;
  return {
    updates: next?.action === "push" ? next.pull.updates : updates,
    skipped: [
      ...candidates.skipped,
      ...skipped,
      ...waiting.flatMap((update) => putOff([update], homeOf(update) ? `is in #${homeOf(update)}` : waitsFor)),
      ...advisories.flatMap(({ name, version, severity, id, reason }) =>
        reason
          ? [{ name, kind: "advisory" as const, reason: `${version} has a ${severity} advisory (${id}); ${reason}` }]
          : [],
      ),
    ],
    advisories,
    follow: next,
    memory,
  };
}

function mends({ name, from, to, fixes }: Update, finding: Finding): boolean {
  if (name === finding.name && from === finding.version) return !affects(finding, to);
  return fixes.some((fixed) => copyKey(fixed) === copyKey(finding));
}
