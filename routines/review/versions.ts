import SemVer from "semver/classes/semver.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";
import type { Dependency, Project } from "../../src/index.ts";
import type { Advisory, Update } from "./data.ts";
import { idOf } from "./names.ts";

const parsed = new Map<string, SemVer>();

function parse(version: string): SemVer {
  const known = parsed.get(version) ?? new SemVer(version);
  parsed.set(version, known);
  return known;
}

export function compare(a: string, b: string): number {
  return parse(a).compare(parse(b));
}

export function isPrerelease(version: string): boolean {
  return parse(version).prerelease.length > 0;
}

/** Without its prerelease part. */
export function coreOf(version: string): string {
  const { major, minor, patch } = parse(version);
  return `${major}.${minor}.${patch}`;
}

/** The versions that promise to be compatible share a line: 1.x, 0.3.x, 0.0.4. */
export function lineOf(version: string): string {
  const { major, minor } = parse(version);
  if (major > 0) return `${major}.x`;
  return minor > 0 ? `0.${minor}.x` : coreOf(version);
}

/** Any move to another line counts as a major. */
export function bumpOf(from: string, to: string): Update["bump"] {
  if (lineOf(from) !== lineOf(to)) return "major";
  return parse(from).minor === parse(to).minor ? "patch" : "minor";
}

export function within(version: string, range: string): boolean {
  return satisfies(parse(version), range, { includePrerelease: true });
}

export function affects(advisory: Advisory, version: string): boolean {
  return within(version, advisory.range);
}

/** The locked version or, with no lockfile, the lowest that the range allows. A tag or `*` gives none. */
export function currentOf({ locked, range }: Dependency): string | undefined {
  if (locked) return valid(locked) ?? undefined;
  const lowest = validRange(range) ? minVersion(range)?.version : undefined;
  return lowest === "0.0.0" ? undefined : lowest;
}

/** Every version in use, direct or not, once. */
export function inUse(project: Pick<Project, "locked" | "dependencies">): { name: string; version: string }[] {
  const found = new Map<string, { name: string; version: string }>();
  for (const entry of project.locked) if (valid(entry.version)) found.set(idOf(entry), entry);
  for (const dependency of project.dependencies) {
    const version = dependency.locked ? undefined : currentOf(dependency);
    if (version) found.set(idOf({ name: dependency.name, version }), { name: dependency.name, version });
  }
  return [...found.values()];
}
