import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";
import { type Look, namedNode, type Project, plural, toMs } from "../../../src/index.ts";
import { findingsOf, missingFor } from "../choose/choose.ts";
import { type Facts, subjectsOf, type Used } from "../choose/facts.ts";
import { Graph } from "../choose/graph.ts";
import type { Finding, Hold } from "../data.ts";
import { groupBy, someOf } from "../names.ts";
import type { Options } from "../options.ts";
import { inUse, within } from "../versions.ts";
import { lookUpAdvisories } from "./advisories.ts";
import { Registries } from "./registries.ts";

export interface Gathered {
  facts: Facts;
  graph: Graph;
  findings: Finding[];
  unknown: string[];
  /** Whether every source of advisories answered, at least one for each package, or fewer. */
  answered: "all" | "enough" | "too few";
}

/** The latest publish time that is old enough, by the review's rule and the package manager's own. */
export function cutoffOf(now: Date, project: Project, { minimumAge }: Options): number {
  const age = Math.max(toMs(minimumAge), project.minimumAgeMs ?? 0);
  return age > 0 ? now.getTime() - age : Number.POSITIVE_INFINITY;
}

/** Looks up all that choosing needs. */
export async function gather(look: Look, project: Project, holds: Hold[], options: Options): Promise<Gathered> {
  const used = inUse(project);
  const direct = subjectsOf(project);
  const names = new Set(direct.map(({ name }) => name));
  const registries = new Registries(look, project, used);
  look.progress(`Looking up ${plural(names.size, "dependency", "dependencies")}`);
  try {
    const graph = new Graph(project, direct);
    const advised = lookUpAdvisories(registries, used, options.osv).then(async (answer) => {
      const findings = findingsOf({ project, advisories: answer.found }, graph);
      await registries.load(findings.map(({ name }) => name));
      return { ...answer, findings };
    });
    const [{ found, unknown, covered, findings }, expo, nodes] = await Promise.all([
      advised,
      pinsOf(direct, registries),
      nodesOf(look, project),
      // After a turn of the loop, so that the advisories' request is not last in the queue.
      new Promise(setImmediate).then(() => registries.load(names)),
    ]);
    registries.requireAnswers();

    const { packages, failures } = registries;
    const cutoff = cutoffOf(look.now, project, options);
    const facts: Facts = { project, packages, failures, advisories: found, holds, cutoff, nodes, expo, options };
    for (let more = missingFor(findings, graph, facts); more.length > 0; more = missingFor(findings, graph, facts)) {
      await registries.load(more);
    }
    const answered = unknown.length === 0 ? "all" : covered ? "enough" : "too few";
    return { facts, graph, findings, unknown: [...unknown, ...gapsOf(facts)], answered };
  } finally {
    await registries.close();
  }
}

function gapsOf({ failures, expo, project }: Facts): string[] {
  const byCause = groupBy(failures.keys(), (name) => failures.get(name) ?? "");
  return [
    ...[...byCause].map(([cause, names]) => `Updates for ${someOf(names.sort())}: ${cause}.`),
    ...(expo === "unknown" ? ["The versions that Expo pins: its tarball could not be read."] : []),
    ...(project.lockfile ? [] : ["Advisories in transitive packages: there is no lockfile."]),
  ];
}

async function pinsOf(direct: Used[], registries: Registries): Promise<Facts["expo"]> {
  const expo = direct.find(({ name }) => name === "expo");
  if (!expo) return undefined;
  const { expoPins } = await import("./expo.ts");
  return (await expoPins(registries.sourceOf("expo").client, expo.version)) ?? "unknown";
}

/** The oldest Node that the project supports, and the one that its checks run on. */
async function nodesOf({ snapshot, repo }: Look, { nodeRange }: Project): Promise<string[]> {
  const named = await namedNode(snapshot, repo.folder ?? "");
  const supported = nodeRange && validRange(nodeRange) ? nodeRange : "*";
  const oldest = minVersion(supported)?.version.replace(/\.0\.0$/, "");
  const own = within(process.versions.node, supported) ? process.versions.node : undefined;
  return [oldest === "0" ? undefined : oldest, named ?? own].filter((node) => node !== undefined);
}
