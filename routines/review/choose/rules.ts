import intersects from "semver/ranges/intersects.js";
import validRange from "semver/ranges/valid.js";
import { clip } from "../../../src/index.ts";
import type { Hold, Skip } from "../data.ts";
import { type Release, releaseOf } from "../lookup/packument.ts";
import { matches } from "../names.ts";
import { affects, bumpOf, compare, coreOf, isPrerelease, lineOf, within } from "../versions.ts";
import type { Facts, Used } from "./facts.ts";

/** Why a release is not offered. The reason follows its version in a sentence. */
export type Objection = Pick<Skip, "kind" | "reason">;

const EXPO_FAMILY = ["expo-*", "@expo/*", "*-expo", "react", "react-dom", "*react-native*"];

/** The releases above the version in use, highest first. */
export function newerThan({ name, version }: Used, facts: Facts): Release[] {
  const releases = facts.packages.get(name)?.releases ?? [];
  return releases.filter((release) => compare(release.version, version) > 0).reverse();
}

/** Whether its publisher offers it for general use: not a prerelease, and not above `latest`. */
export function isOffered(used: Used, { version }: Release, facts: Facts): boolean {
  const latest = facts.packages.get(used.name)?.latest;
  // One who is on a prerelease follows it to its release.
  if (isPrerelease(used.version) && coreOf(version) === coreOf(used.version)) return true;
  return !isPrerelease(version) && (!latest || compare(version, latest) <= 0);
}

/** What rules a release out even as the fix for an advisory. */
export function firmObjection(used: Used, release: Release, facts: Facts): Objection | undefined {
  const hold = facts.holds.find((held) => held.name === used.name && covers(held, release));
  if (hold) {
    const reason =
      hold.version === release.version ? hold.reason : `is older than ${hold.version}, which ${hold.reason}`;
    return { kind: "held", reason };
  }
  const reason = brokenRule(used, release, facts);
  return reason ? { kind: "rule", reason } : undefined;
}

/** What rules a release out as a routine update. */
export function objection(used: Used, release: Release, facts: Facts): Objection | undefined {
  const firm = firmObjection(used, release, facts);
  if (firm) return firm;
  if (bumpOf(used.version, release.version) === "major" && !matches(facts.options.majors, used.name)) {
    return { kind: "major", reason: `is a breaking-range update from ${used.version}` };
  }
  if (isOldEnough(release, facts)) return undefined;
  return release.published === undefined
    ? { kind: "unknown", reason: "has no publish time in the registry, so its age is unknown" }
    : { kind: "waiting", reason: `is too young (published ${new Date(release.published).toISOString().slice(0, 10)})` };
}

export function isOldEnough({ published }: Release, { cutoff }: Pick<Facts, "cutoff">): boolean {
  return (published ?? Number.POSITIVE_INFINITY) <= cutoff;
}

/** Going down to the version before would be the same question again. A later backport is a new one. */
function covers(hold: Hold, { version, published }: Release): boolean {
  const order = compare(version, hold.version);
  if (order >= 0) return order === 0;
  if ((published ?? 0) > Date.parse(hold.at)) return false;
  return hold.cause === "rejected" || hold.cause === "branch" || lineOf(version) === lineOf(hold.version);
}

function brokenRule(used: Used, release: Release, facts: Facts): string | undefined {
  const { name } = used;
  const { version, deprecated } = release;
  const ignored = facts.options.ignore.some(
    (rule) => matches([rule.name], name) && (!rule.versions || within(version, rule.versions)),
  );
  if (ignored) return "is ignored in the settings";
  if (deprecated) return `is deprecated (${clip(deprecated, 100)})`;
  const brought = facts.advisories.get(name)?.find((flaw) => affects(flaw, version) && !affects(flaw, used.version));
  if (brought) return `has an advisory of its own (${brought.id})`;
  return expoRule(used, version, facts.expo) ?? nodeRule(used, release, facts);
}

function expoRule({ name, version: from }: Used, version: string, pins: Facts["expo"]): string | undefined {
  if (!pins) return undefined;
  if (name === "expo") return lineOf(from) === lineOf(version) ? undefined : "is another Expo SDK";
  if (pins === "unknown")
    return matches(EXPO_FAMILY, name) ? "may be pinned by Expo, whose list is unknown" : undefined;
  const pin = Object.hasOwn(pins, name) ? pins[name] : undefined;
  return pin && !within(version, pin) ? `is outside ${pin}, which Expo pins` : undefined;
}

function nodeRule(used: Used, { node }: Release, facts: Facts): string | undefined {
  const before = releaseOf(facts.packages.get(used.name), used.version)?.node;
  if (node === before) return undefined;
  const lost = facts.nodes.find((wanted) => !supports(node, wanted) && supports(before, wanted));
  return lost && `needs Node ${clip(node ?? "", 60)}, and the project uses ${lost}`;
}

function supports(range: string | undefined, node: string): boolean {
  return !range || validRange(range) === null || intersects(range, node);
}
