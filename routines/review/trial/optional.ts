import validRange from "semver/ranges/valid.js";
import type { Project } from "../../../src/index.ts";
import type { Used } from "../choose/facts.ts";
import { releaseOf } from "../lookup/packument.ts";
import type { Registries } from "../lookup/registries.ts";
import { groupBy, idOf } from "../names.ts";
import { within } from "../versions.ts";

interface Gap {
  parent: Used;
  name: string;
  range: string;
}

/**
 * The published optional dependencies of `added` that the new lockfile lacks. Managers drop in silence one that they
 * cannot look up or that is too young. It is often another platform's binary, so the checks here would not notice.
 */
export async function lostOptionals(
  start: Project,
  end: Project,
  added: Used[],
  registries: Registries,
): Promise<Gap[]> {
  await registries.require(added.map(({ name }) => name));
  const gapsOf = (project: Project, isWanted: (entry: Used) => boolean): Gap[] =>
    project.locked.filter(isWanted).flatMap((parent) => {
      const release = releaseOf(registries.packages.get(parent.name), parent.version);
      return (release?.optional ?? [])
        .map((name) => ({ parent, name, range: release?.dependencies[name] ?? "*" }))
        .filter(({ name, range }) => validRange(range) && !parent.needs.some((need) => need.name === name));
    });
  const byName = groupBy(added, ({ name }) => name);
  // What the project did without before, it leaves out on purpose.
  const unwanted = new Set(gapsOf(start, ({ name }) => byName.has(name)).map(({ name }) => name));
  const ids = new Set(added.map(idOf));
  const gaps = gapsOf(end, (entry) => ids.has(idOf(entry))).filter(({ name }) => !unwanted.has(name));
  await registries.require(gaps.map(({ name }) => name));
  return gaps.filter(({ name, range }) =>
    registries.packages.get(name)?.releases.some(({ version }) => within(version, range)),
  );
}
