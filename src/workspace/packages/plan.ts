import type { Edit, Place } from "./manager.ts";
import type { Survey } from "./project.ts";
import { allows, parseSpec, restyle, writeSpec } from "./specs.ts";
import type { Dependency, Move, Project } from "./types.ts";

/** The move cannot be made, through no fault of the registry or the machine. */
export class Refusal extends Error {
  readonly command: string;

  constructor(command: string, lines: string) {
    super(lines);
    this.command = command;
  }
}

/** The places that `move` rewrites. Throws a Refusal if one of them cannot take the new version. */
export function planEdits({ uses, declared, project, layout }: Survey, move: Move): Edit[] {
  const { name, from, to } = move;
  const refuse = (reason: string): never => {
    throw new Refusal(`move ${name} to ${to}`, reason);
  };
  const direct = uses.filter(({ dependency }) => isAt(dependency, move)).map(({ place }) => place);
  const overrides = declared.places.filter(({ role, key, spec }) => {
    const parsed = role === "override" ? parseSpec(key, spec) : undefined;
    return parsed?.name === name && allows(parsed.range, from);
  });
  if (!move.transitive && direct.length === 0) refuse(`No manifest has ${name} at ${from}.`);
  if (move.transitive && direct.length + usesBelow(project, move).length === 0) {
    refuse(`Nothing that has ${name} locked at ${from} allows ${to}.`);
  }
  return [...new Set([...direct, ...overrides])].flatMap((place: Place) => {
    const spec = parseSpec(place.key, place.spec);
    if (!spec) return [];
    const unchanged = allows(spec.range, to) ? spec.range : undefined;
    const range =
      (move.transitive ? unchanged : restyle(spec.range, to)) ??
      refuse(`${layout.at(place.file)}: ${place.path.join(".")} is "${place.spec}", which rules out ${to}.`);
    return [{ place, move, pinned: writeSpec(spec, to), final: writeSpec(spec, range) }];
  });
}

/** What is wrong with `after`, as the result of `move`. */
export function faultsOf(before: Project, after: Project, move: Move): string[] {
  const { name, from, to } = move;
  const id = ({ manifest, kind, key }: Dependency): string => `${manifest} ${kind} ${key}`;
  const moved = new Set(before.dependencies.filter((dependency) => isAt(dependency, move)).map(id));
  const faults = after.dependencies
    .filter((dependency) => moved.has(id(dependency)) && dependency.locked !== to)
    .map(({ manifest, locked }) => `${manifest} got ${name} ${locked ?? "unlocked"} instead of ${to}.`);
  // npm and Bun may only warn of a peer whose range no longer holds, and leave a lockfile that installs badly.
  const known = unmetNeeds(before, name);
  for (const [pkg, range] of unmetNeeds(after, name)) {
    if (!known.has(pkg)) faults.push(`${pkg} needs ${name} ${range}, which rules out ${to}.`);
  }
  if (!move.transitive) return faults;

  const versionsIn = ({ locked }: Project): string[] => locked.flatMap((pkg) => (pkg.name === name ? pkg.version : []));
  const left = usesBelow(after, move);
  const isStuck = left.some(({ range }) => range) || (left.length > 0 && left.length >= usesBelow(before, move).length);
  if (isStuck || !versionsIn(after).includes(to)) {
    faults.push(`${name} was to move from ${from} to ${to}, but the lockfile has ${versionsIn(after).join(" and ")}.`);
  }
  return faults;
}

/** By package, the range it asks of `name` that the locked version is outside. An override may mean that. */
function unmetNeeds({ locked, overrides }: Project, name: string): Map<string, string> {
  if (overrides.some((override) => override.name === name)) return new Map();
  const unmet = locked.flatMap((pkg) =>
    pkg.needs.flatMap(({ name: needed, version, range = "*" }): [string, string][] =>
      needed === name && range !== "*" && !allows(range, version) ? [[pkg.name, range]] : [],
    ),
  );
  return new Map(unmet);
}

function isAt({ name, locked, range }: Dependency, move: Move): boolean {
  return name === move.name && (locked === undefined ? allows(range, move.from) : locked === move.from);
}

/** The locked packages' needs for the old version that may accept the new one. */
function usesBelow({ locked, overrides }: Project, { name, from, to }: Move): { range?: string }[] {
  const isOverridden = overrides.some((override) => override.name === name);
  return locked
    .flatMap(({ needs }) => needs)
    .filter((need) => need.name === name && need.version === from && (isOverridden || allows(need.range ?? "*", to)));
}
