import { type Look, type Move, moveVersions, Problem, type Project, type Tree } from "../../../src/index.ts";
import { subjectsOf, type Used } from "../choose/facts.ts";
import { Graph } from "../choose/graph.ts";
import { isOldEnough } from "../choose/rules.ts";
import type { Update } from "../data.ts";
import { cutoffOf } from "../lookup/gather.ts";
import { releaseOf } from "../lookup/packument.ts";
import { Registries } from "../lookup/registries.ts";
import { idOf } from "../names.ts";
import type { Options } from "../options.ts";
import { inUse, isPrerelease, lineOf, within } from "../versions.ts";
import { lostOptionals } from "./optional.ts";

/** The code of a Problem that says these updates could not be made. Its remedy holds the command that refused. */
export const REFUSED = "update-refused";
const MOST_ROUNDS = 4;

export function commitMessage(updates: Update[]): string {
  const [only] = updates;
  if (only && updates.length === 1) return `chore(deps): update ${only.name} to ${only.to}\n\nFrom ${only.from}.`;
  const names = [...new Set(updates.map(({ name }) => name))];
  const subject = names.join(", ").length <= 50 ? names.join(", ") : `${names.length} dependencies`;
  return `chore(deps): update ${subject}\n\n${updates.map(({ name, from, to }) => `- ${name} ${from} to ${to}`).join("\n")}`;
}

/** Makes the updates in a worktree, or throws a Problem with the code REFUSED. */
export async function applyUpdates(
  tree: Tree,
  look: Look,
  start: Project,
  updates: Update[],
  options: Options,
): Promise<void> {
  const cutoff = cutoffOf(look.now, start, options);
  const urgent = new Set(updates.filter(({ fixes }) => fixes.length > 0).map(({ unit }) => unit));
  const move = async (project: Project, moves: Move[]): Promise<Project> => {
    const result = await moveVersions(tree, project, moves, { before: new Date(Math.min(cutoff, Date.now())) });
    if (!result.ok) throw new Problem(result.lines, result.command, { code: REFUSED });
    return result.project;
  };
  const moves = updates.map(({ name, from, to, transitive, unit }) => ({
    name,
    from,
    to,
    transitive,
    urgent: urgent.has(unit),
  }));
  let project = await move(start, moves);

  // Not every package manager can keep to an age, and none does once a fix has lifted the limit.
  const excused = moves.filter((one) => one.urgent).map(({ name, to }) => ({ name, version: to }));
  const registries = new Registries(
    look,
    start,
    updates.map(({ name, from }) => ({ name, version: from })),
  );
  try {
    for (let round = 1; cutoff < Date.now(); round++) {
      const young = await youngArrivals(registries, start, project, excused, cutoff);
      if (young.length === 0) break;
      const back = young.flatMap(({ name, version, older }) =>
        older ? [{ name, from: version, to: older, transitive: true }] : [],
      );
      if (back.length < young.length || round === MOST_ROUNDS) {
        const lines = young.map((one) => `${idOf(one)} would come with it, and is younger than the minimum age.`);
        throw new Problem(lines.join("\n"), "check the age of what it brings", { code: REFUSED });
      }
      project = await move(project, back);
    }
    const lost = await lostOptionals(start, project, arrivals(start, project), registries);
    if (lost.length > 0) {
      const lines = lost.map(
        ({ parent, name }) => `The lockfile lacks ${name}, an optional dependency of ${idOf(parent)}.`,
      );
      throw new Problem(lines.join("\n"), "read the lockfile back", { code: REFUSED });
    }
  } finally {
    await registries.close();
  }

  for (const command of options.afterUpdate) {
    const { exitCode, output } = await tree.exec(command, { allowFailure: true });
    if (exitCode !== 0) throw new Problem(output.trim().split("\n").slice(-25).join("\n"), command, { code: REFUSED });
  }
}

export function arrivals(start: Project, end: Project): Used[] {
  const before = new Set(inUse(start).map(idOf));
  return inUse(end).filter((entry) => !before.has(idOf(entry)));
}

/** The transitive packages that arrived too young, each with an older release that its parents accept, if any. */
async function youngArrivals(
  registries: Registries,
  start: Project,
  end: Project,
  excused: Used[],
  cutoff: number,
): Promise<(Used & { older: string | undefined })[]> {
  const graph = new Graph(end, subjectsOf(end));
  const free = graph.subtreeOf(excused);
  const added = arrivals(start, end).filter((entry) => !graph.isDirect(entry) && !free.has(idOf(entry)));
  await registries.require(added.map(({ name }) => name));
  return added.flatMap((entry) => {
    const found = registries.packages.get(entry.name);
    if ((releaseOf(found, entry.version)?.published ?? 0) <= cutoff) return [];
    const ranges = graph.parentsOf(entry).map(({ range }) => range ?? lineOf(entry.version));
    const older = found?.releases.findLast(
      (release) =>
        isOldEnough(release, { cutoff }) &&
        !release.deprecated &&
        !isPrerelease(release.version) &&
        ranges.every((range) => within(release.version, range)),
    );
    return [{ name: entry.name, version: entry.version, older: older?.version }];
  });
}
