import { type Project, plural } from "../../../src/index.ts";
import { type Facts, subjectsOf, type Used } from "../choose/facts.ts";
import { Graph } from "../choose/graph.ts";
import type { Update } from "../data.ts";
import { type Release, releaseOf } from "../lookup/packument.ts";
import { groupBy, idOf, someOf } from "../names.ts";
import { affects, compare, inUse } from "../versions.ts";
import { arrivals } from "./apply.ts";

const TESTS = /test|spec|jest|mocha|\bava\b|\btap\b|e2e/i;

/** A change as its lockfile shows it, and what the registries say of the versions in it. */
export interface Evidence extends Pick<Facts, "packages" | "advisories" | "cutoff"> {
  start: Project;
  end: Project;
  updates: Update[];
  /** The checks that passed. */
  checks: string[];
}

interface Arrival extends Used {
  release: Release | undefined;
  /** The release that it takes the place of. */
  before: Release | undefined;
  isNew: boolean;
}

/** What could still go wrong although the checks passed, the gravest first. */
export function risksOf(evidence: Evidence): string[] {
  const { start, end, updates, checks, packages, advisories, cutoff } = evidence;
  const earlier = groupBy(inUse(start), ({ name }) => name);
  const added = arrivals(start, end).map(({ name, version }): Arrival => {
    const versions = (earlier.get(name) ?? []).map((entry) => entry.version).sort(compare);
    const from =
      updates.find((update) => update.name === name && update.to === version)?.from ??
      versions.findLast((old) => compare(old, version) < 0) ??
      versions[0];
    const found = packages.get(name);
    return {
      name,
      version,
      release: releaseOf(found, version),
      before: from ? releaseOf(found, from) : undefined,
      isNew: !from,
    };
  });
  const each = (title: string, detail: (arrival: Arrival) => string | boolean | undefined): string[] =>
    listed(
      title,
      added.flatMap((arrival) => {
        const said = detail(arrival);
        return said ? [`${arrival.name} ${arrival.version}${said === true ? "" : ` (${said})`}`] : [];
      }),
    );
  const changed =
    (field: "licence" | "publisher") =>
    ({ before, release }: Arrival) =>
      before &&
      release &&
      before[field] !== release[field] &&
      `${before[field] ?? "none"} → ${release[field] ?? "none"}`;

  const risks = [
    ...each("Has an advisory", ({ name, version }) => advisories.get(name)?.find((flaw) => affects(flaw, version))?.id),
    ...each("New install script", ({ before, release }) => release?.installScript && !before?.installScript),
    ...each("Provenance lost", ({ before, release }) => before?.provenance && release && !release.provenance),
    ...each("Licence changed", changed("licence")),
    ...each("Publisher changed", changed("publisher")),
    ...each("Younger than the minimum age", ({ release }) => (release?.published ?? 0) > cutoff),
    ...listed(
      "Breaking range, so read its release notes",
      updates.filter(({ bump }) => bump === "major").map(({ name, to }) => `${name} ${to}`),
    ),
    ...each("New transitive packages", ({ isNew }) => isNew),
    ...each("Not inspected, as the registry did not describe it", ({ release }) => !release),
    ...listed("Lockfile entries changed outside these updates", churnOf(evidence)),
  ];
  if (!end.lockfile) risks.push("There is no lockfile, so an install may pick newer versions than were tested.");
  if (checks.length === 0) risks.unshift("No checks were found: only the install was tried.");
  else if (!checks.some((command) => TESTS.test(command)))
    risks.unshift(`No check looks like a test: only ${someOf(checks)} ran.`);
  const inspected = `For the ${plural(added.length, "new version")}, the registry shows no new install script, licence or publisher`;
  return risks.length > 0 ? risks : [`Behaviour that the checks do not cover. ${inspected}.`];
}

function listed(title: string, items: string[]): string[] {
  return items.length > 0 ? [`${title}: ${someOf(items)}.`] : [];
}

/** The entries that were added, removed or rewritten although no update needs them or is needed by them. */
export function churnOf({ start, end, updates }: Pick<Evidence, "start" | "end" | "updates">): string[] {
  const expected = new Set<string>();
  for (const [project, side] of [
    [start, "from"],
    [end, "to"],
  ] as const) {
    const graph = new Graph(project, subjectsOf(project));
    const roots = updates.map((update) => ({ name: update.name, version: update[side] }));
    const subtree = graph.subtreeOf(roots);
    for (const id of subtree) expected.add(id);
    // Some lockfiles write a dependency's version into the entry that needs it.
    if (project.manager === "pnpm") {
      for (const entry of project.locked)
        if (entry.needs.some((need) => subtree.has(idOf(need)))) expected.add(idOf(entry));
    }
  }
  const [before, after] = [start, end].map(({ locked }) => groupBy(locked, idOf));
  const print = (side: typeof before, id: string): string =>
    [...new Set(side?.get(id)?.map(({ fingerprint }) => fingerprint))].sort().join();
  const ids = new Set([...start.locked, ...end.locked].map(idOf));
  return [...ids].filter((id) => !expected.has(id) && print(before, id) !== print(after, id)).sort();
}
