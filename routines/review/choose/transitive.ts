import validRange from "semver/ranges/valid.js";
import type { Finding } from "../data.ts";
import { type Release, releaseOf } from "../lookup/packument.ts";
import { idOf } from "../names.ts";
import { affects, within } from "../versions.ts";
import type { Facts, Step, Used } from "./facts.ts";
import { waysOut, whyNoFix } from "./fixes.ts";
import type { Edge, Graph } from "./graph.ts";
import { firmObjection, isOffered, newerThan } from "./rules.ts";

const MOST_LEVELS = 6;

export type Route =
  | { steps: Step[] }
  | { reason: string }
  /** These packages must be looked up before it can be told. */
  | { missing: string[] };

/** How to get a vulnerable transitive package out of the lockfile: by itself, or by moving what needs it. */
export function routeFor(finding: Finding, graph: Graph, facts: Facts): Route {
  if (isMissing(finding.name, facts)) return { missing: [finding.name] };
  const safe = waysOut(finding, ({ version }) => !affects(finding, version), facts);
  const route = leave(finding, safe, whyNoFix(finding, finding, facts), { graph, facts, trail: [] });
  return "steps" in route ? { steps: route.steps.map((step) => ({ ...step, fixes: [finding] })) } : route;
}

interface Search {
  graph: Graph;
  facts: Facts;
  trail: string[];
}

/** Moves `used` to one of `targets`, or gets rid of it. `whyNone` is the reason if there is no target. */
function leave(used: Used, targets: Release[], whyNone: string, search: Search): Route {
  const { graph, facts, trail } = search;
  const [best] = targets;
  if (graph.isDirect(used))
    return best ? { steps: [{ used, to: best, transitive: false, fixes: [] }] } : { reason: whyNone };
  const alone = (to: Release): Step => ({ used, to, transitive: true, fixes: [] });

  const override = facts.project.overrides.find(
    ({ name, range }) => name === used.name && validRange(range) && within(used.version, range),
  );
  if (override && best) {
    const allowed = targets.find(({ version }) => within(version, override.range));
    const reason = `the fix, ${used.name} ${best.version}, is blocked by the override ${used.name}: ${override.range}`;
    return allowed ? { steps: [alone(allowed)] } : { reason };
  }

  const edges = graph.parentsOf(used).filter(({ parent }) => !trail.includes(idOf(parent)));
  const unread = edges.filter(({ parent, range }) => !range && isMissing(parent.name, facts));
  if (unread.length > 0) return { missing: unread.map(({ parent }) => parent.name) };
  const admits = (edge: Edge, { version }: Release): boolean => {
    const range =
      edge.range ?? rangeOn(releaseOf(facts.packages.get(edge.parent.name), edge.parent.version), used.name);
    return range !== undefined && within(version, bare(range));
  };
  const shared = targets.find((target) => edges.every((edge) => admits(edge, target)));
  if (shared) return { steps: [alone(shared)] };
  if (edges.length === 0 || trail.length >= MOST_LEVELS)
    return { reason: best ? "its parents do not allow the fix" : whyNone };

  // Those that take the fix as they are get it in the lockfile; the others have to move.
  const target = targets.find((release) => edges.some((edge) => admits(edge, release)));
  const blockers = edges.filter((edge) => !target || !admits(edge, target));
  const missing = blockers.map(({ parent }) => parent.name).filter((name) => isMissing(name, facts));
  if (missing.length > 0) return { missing };
  const steps: Step[] = [];
  for (const { parent } of blockers) {
    const route = moveParent(parent, used, targets, { ...search, trail: [...trail, idOf(used)] });
    if ("reason" in route && !best) return { reason: whyNone };
    if (!("steps" in route)) return route;
    steps.push(...route.steps);
  }
  // A parent whose new range still admits the old version would keep it.
  const kept = steps
    .map(({ to }) => rangeOn(to, used.name))
    .find((range) => range && within(used.version, bare(range)));
  const own = target ?? (kept ? targets.find(({ version }) => within(version, bare(kept))) : undefined);
  return { steps: own ? [...steps, alone(own)] : steps };
}

function moveParent(parent: Used, child: Used, targets: Release[], search: Search): Route {
  const { facts } = search;
  const frees = (release: Release): boolean => {
    const range = rangeOn(release, child.name);
    return range === undefined || targets.some(({ version }) => within(version, bare(range)));
  };
  const barred = newerThan(parent, facts).find((release) => isOffered(parent, release, facts) && frees(release));
  const objection = barred && firmObjection(parent, barred, facts);
  const failure = facts.failures.get(parent.name);
  const whyNone = objection
    ? `the fix needs ${parent.name} ${barred.version}, which ${objection.reason}`
    : failure
      ? `whether ${parent.name} allows the fix is unknown: ${failure}`
      : `no release of ${parent.name} allows a fixed ${child.name}`;
  return leave(parent, waysOut(parent, frees, facts), whyNone, search);
}

function rangeOn(release: Release | undefined, name: string): string | undefined {
  const ranges = { ...release?.peers, ...release?.dependencies };
  return Object.hasOwn(ranges, name) ? ranges[name] : Object.values(ranges).find((r) => r.startsWith(`npm:${name}@`));
}

/** The range of an alias, or the range itself. */
function bare(range: string): string {
  return range.replace(/^npm:(.+@)?/, "");
}

function isMissing(name: string, facts: Facts): boolean {
  return !facts.packages.has(name) && !facts.failures.has(name);
}
