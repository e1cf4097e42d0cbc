import { clip } from "../../../src/index.ts";
import { bySeverity, type Finding, type ReviewData, type Skip, type Update } from "../data.ts";
import { releaseOf } from "../lookup/packument.ts";
import { byText, groupBy, idOf } from "../names.ts";
import { affects, bumpOf, currentOf, inUse, lineOf } from "../versions.ts";
import { type Facts, type Subject, subjectsOf } from "./facts.ts";
import { fixesFor, whyNoFix } from "./fixes.ts";
import type { Graph } from "./graph.ts";
import { Plan } from "./plan.ts";
import { isOffered, newerThan, type Objection, objection } from "./rules.ts";
import { routeFor } from "./transitive.ts";

/** Every update that the rules allow, before the places are filled. */
export interface Candidates extends Pick<ReviewData, "skipped" | "advisories"> {
  updates: Update[];
}

/** The advisories that concern a version in use, worst first. */
export function findingsOf(facts: Pick<Facts, "project" | "advisories">, graph: Graph): Finding[] {
  return inUse(facts.project)
    .flatMap(({ name, version }) =>
      (facts.advisories.get(name) ?? [])
        .filter((advisory) => affects(advisory, version))
        .map((advisory) => ({ ...advisory, version, path: graph.pathTo({ name, version }) })),
    )
    .sort((a, b) => bySeverity(a, b) || byText(`${idOf(a)} ${a.id}`, `${idOf(b)} ${b.id}`));
}

/** The packages that must still be looked up to tell how transitive advisories can be fixed. */
export function missingFor(findings: Finding[], graph: Graph, facts: Facts): string[] {
  const routes = findings.filter((finding) => !graph.isDirect(finding)).map((one) => routeFor(one, graph, facts));
  return routes.flatMap((route) => ("missing" in route ? route.missing : []));
}

export function candidatesOf(findings: Finding[], graph: Graph, facts: Facts): Candidates {
  const subjects = subjectsOf(facts.project).sort((a, b) => byText(idOf(a), idOf(b)));
  const plan = new Plan(subjects, facts);
  const reasons = new Map<Finding, string | undefined>();
  for (const own of groupBy(findings, idOf).values()) {
    for (const finding of own) {
      reasons.set(
        finding,
        graph.isDirect(finding) ? fixDirect(finding, own, plan, facts) : fixBelow(finding, graph, plan, facts),
      );
    }
  }
  const routine = facts.options.only === "security" ? [] : subjects;
  const skipped = [
    ...routine.flatMap((subject) => update(subject, plan, facts)),
    ...subjects.flatMap(({ name }): Skip[] => {
      const failure = facts.failures.get(name);
      return failure ? [{ name, kind: "unknown", reason: `could not be looked up: ${failure}` }] : [];
    }),
    ...unmanaged(facts),
  ];
  return {
    updates: plan.updates(),
    skipped,
    advisories: findings.map((finding) => ({ ...finding, reason: reasons.get(finding) })),
  };
}

/** Plans one release for all of a package's findings. Returns why this one is left, if it is. */
function fixDirect(finding: Finding, all: Finding[], plan: Plan, facts: Facts): string | undefined {
  const used = { name: finding.name, version: finding.version };
  const planned = plan.targetOf(used);
  let conflict: string | undefined;
  for (const to of planned && !affects(finding, planned.version) ? [planned] : fixesFor(used, all, facts)) {
    if (affects(finding, to.version)) continue;
    const refusal = plan.add([{ used, to, transitive: false, fixes: all.filter((one) => !affects(one, to.version)) }]);
    if (!refusal) return undefined;
    conflict ??= `the fix, ${to.version}, conflicts with a peer: ${refusal}`;
  }
  return conflict ?? whyNoFix(used, finding, facts);
}

function fixBelow(finding: Finding, graph: Graph, plan: Plan, facts: Facts): string | undefined {
  const route = routeFor(finding, graph, facts);
  if ("reason" in route) return route.reason;
  if ("missing" in route) return `whether it has a fix is unknown: ${route.missing.join(", ")} was not looked up`;
  const refusal = plan.add(route.steps);
  return refusal && `the fix conflicts with a peer: ${refusal}`;
}

/** Plans the highest release that passes every rule. Returns what is passed over, in its own line and above. */
function update(subject: Subject, plan: Plan, facts: Facts): Skip[] {
  const { name } = subject;
  const passedOver = new Map<boolean, Skip>();
  for (const to of newerThan(subject, facts).filter((release) => isOffered(subject, release, facts))) {
    const planned = plan.targetOf(subject);
    if (planned === to) break;
    let against: Objection | undefined = objection(subject, to, facts);
    if (!against) {
      // One that already moves, as a fix or with its peer, goes no further, but what holds it back is still told.
      const conflict = planned
        ? plan.conflictOf(subject, to)
        : plan.add([{ used: subject, to, transitive: false, fixes: [] }]);
      if (!conflict) break;
      against = { kind: "rule", reason: `conflicts with a peer: ${conflict}` };
    }
    const breaking = bumpOf(subject.version, to.version) === "major";
    const inPlannedLine = planned && lineOf(planned.version) === lineOf(to.version);
    const key = breaking && !inPlannedLine;
    if (!passedOver.has(key))
      passedOver.set(key, { name, kind: against.kind, reason: `${to.version} ${against.reason}` });
  }
  const skipped = [...passedOver.values()].reverse();
  const deprecated = releaseOf(facts.packages.get(name), subject.version)?.deprecated;
  if (deprecated && !plan.targetOf(subject)) {
    skipped.push({ name, kind: "deprecated", reason: `${subject.version} is deprecated: ${clip(deprecated, 140)}` });
  }
  return skipped;
}

function unmanaged({ project }: Facts): Skip[] {
  const loose = project.dependencies.filter((dependency) => !currentOf(dependency));
  const reasons = new Map([
    // The spec is left out, since a URL can hold a credential.
    ...project.unmanaged.map(({ name }) => [name, "comes from git, a path or a URL"] as const),
    ...loose.map(({ name, range }) => [name, `is not locked, and "${range}" names no version`] as const),
  ]);
  return [...reasons].map(([name, reason]) => ({ name, kind: "unmanaged", reason }));
}
