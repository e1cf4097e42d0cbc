// A project and a catalogue (in the registry stand-in's form), as the facts that choosing reads.
import semver from "semver";
import { candidatesOf, findingsOf } from "../../../routines/review/choose/choose.ts";
import { subjectsOf } from "../../../routines/review/choose/facts.ts";
import { Graph } from "../../../routines/review/choose/graph.ts";
import { readPackument } from "../../../routines/review/lookup/packument.ts";
import { tonight } from "../../../routines/review/nights/tonight.ts";
import { options as schema } from "../../../routines/review/options.ts";

export const DAY = 86_400_000;
export const NOW = Date.parse("2026-06-15T02:00:00Z");
export const daysAgo = (days, now = NOW) => new Date(now - days * DAY).toISOString();
export const NO_MEMORY = { holds: [], pulls: [], told: [], unsettled: {} };

/** `published("1.0.0", "1.1.0")`: versions with nothing special about them. */
export const published = (...versions) => ({ versions: Object.fromEntries(versions.map((version) => [version, {}])) });
export const flaw = (range, severity = "high", id = 1) => ({ id, vulnerable_versions: range, severity });
export const moves = ({ updates }) => updates.map(({ name, to }) => `${name}@${to}`);
export const reasonsFor = ({ skipped }, name) =>
  skipped
    .filter((skip) => skip.name === name)
    .map(({ reason }) => reason)
    .join("\n");

/** Locks the lowest version of each range. */
export function lock(has, catalogue) {
  const locked = new Map();
  const resolve = (name, range) => {
    const version = semver.minSatisfying(Object.keys(catalogue[name].versions), range);
    const id = `${name}@${version}`;
    if (!locked.has(id)) {
      const entry = { name, version, needs: [], fingerprint: id };
      locked.set(id, entry);
      const needs = Object.entries(catalogue[name].versions[version].dependencies ?? {});
      entry.needs = needs.map(([need, wanted]) => ({ name: need, version: resolve(need, wanted), range: wanted }));
    }
    return version;
  };
  const dependencies = Object.entries(has).map(([name, range]) => {
    return { key: name, name, range, kind: "prod", manifest: "package.json", locked: resolve(name, range) };
  });
  const project = { manager: "npm", lockfile: "package-lock.json", unmanaged: [], overrides: [] };
  return { ...project, dependencies, locked: [...locked.values()] };
}

export function factsOf(has, catalogue, { options = {}, project = {}, ...rest } = {}) {
  const packages = Object.entries(catalogue).map(([name, { versions, distTags }]) => {
    const all = Object.keys(versions);
    const time = Object.fromEntries(all.map((v) => [v, "time" in versions[v] ? versions[v].time : daysAgo(100)]));
    const latest = distTags?.latest ?? all.findLast((version) => !version.includes("-"));
    return [name, readPackument(Buffer.from(JSON.stringify({ versions, time, "dist-tags": { latest } })), "0.0.0")];
  });
  const advisories = Object.entries(catalogue).map(([name, pkg]) => [
    name,
    (pkg.advisories ?? []).map(({ id, vulnerable_versions: range, severity }) => {
      return { id: String(id), name, range, severity, title: "A flaw" };
    }),
  ]);
  return {
    project: { ...lock(has, catalogue), ...project },
    packages: new Map(packages),
    failures: new Map(),
    advisories: new Map(advisories),
    holds: [],
    cutoff: NOW - 3 * DAY,
    nodes: ["20.19.0"],
    options: schema.parse(options),
    ...rest,
  };
}

export function choose(has, catalogue, { open = [], ...settings } = {}) {
  const facts = factsOf(has, catalogue, settings);
  const graph = new Graph(facts.project, subjectsOf(facts.project));
  const candidates = candidatesOf(findingsOf(facts, graph), graph, facts);
  return tonight(candidates, { open, memory: NO_MEMORY }, facts.options.maxUpdates);
}
