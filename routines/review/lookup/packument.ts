import valid from "semver/functions/valid.js";
import { z } from "../../../src/index.ts";
import { compare } from "../versions.ts";

// Old releases hold every shape ever published, so a malformed field counts as absent.
const text = z.string().optional().catch(undefined);
const ranges = z.record(z.string(), z.string().catch("*")).catch({});

const traits = z.object({
  node: text,
  dependencies: ranges,
  optional: ranges,
  peers: ranges,
  licence: text,
  publisher: text,
  provenance: z.boolean().catch(false),
  installScript: z.boolean().catch(false),
});

/** A version, the index of its traits, when it was published, why it is deprecated, and its commit. */
const row = z.tuple([z.string(), z.int(), z.string(), z.string(), z.string()]);

/** A packument cut down to what the review reads. Neighbouring versions share their traits. */
export const summary = z.object({
  latest: text,
  repository: text,
  homepage: text,
  rows: z.custom<unknown[]>(Array.isArray),
  traits: z.custom<unknown[]>(Array.isArray),
});

export type Summary = z.infer<typeof summary>;

export interface Release extends z.infer<typeof traits> {
  version: string;
  /** In milliseconds. Some mirrors give none. */
  published: number | undefined;
  deprecated: string | undefined;
  commit: string | undefined;
}

export interface Package {
  latest: string | undefined;
  repository: string | undefined;
  homepage: string | undefined;
  /** Lowest first, from the version that was asked for. */
  releases: Release[];
}

type Fields = Record<string, unknown>;
const NONE: Fields = {};

function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : NONE;
}

function words(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** Runs over every version, so it only copies; `expand` validates the few that are used. */
export function summarise(packument: unknown): Summary | undefined {
  const { versions, time, "dist-tags": tags, repository, homepage } = fields(packument);
  if (fields(versions) === NONE) return undefined;
  const [releases, times] = [fields(versions), fields(time)];
  const found: Pick<Summary, "rows" | "traits"> = { rows: [], traits: [] };
  for (const version in releases) {
    const release = fields(releases[version]);
    const own = traitsOf(release);
    if (!same(own, found.traits.at(-1))) found.traits.push(own);
    const deprecated = release.deprecated === true ? "no reason given" : words(release.deprecated).slice(0, 200);
    found.rows.push([version, found.traits.length - 1, words(times[version]), deprecated, words(release.gitHead)]);
  }
  const latest = valid(words(fields(tags).latest)) ?? undefined;
  const newest = fields(releases[latest ?? ""]);
  const source = newest.repository ?? repository;
  return summary.parse({
    ...found,
    latest,
    repository: fields(source).url ?? source,
    homepage: newest.homepage ?? homepage,
  });
}

function traitsOf(release: Fields): Fields {
  const scripts = fields(release.scripts);
  return {
    node: fields(release.engines).node,
    dependencies: release.dependencies,
    optional: release.optionalDependencies,
    peers: release.peerDependencies,
    licence: fields(release.license).type ?? release.license,
    publisher: fields(release._npmUser).name,
    provenance: Boolean(fields(fields(release.dist).attestations).provenance),
    installScript: Boolean(release.hasInstallScript || scripts.preinstall || scripts.install || scripts.postinstall),
  };
}

/** Several times as fast as isDeepStrictEqual, which would double the cost of a look-up. */
function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  const [left, right] = [fields(a), fields(b)];
  if (left === NONE || right === NONE) return false;
  for (const key in left) if (!same(left[key], right[key])) return false;
  for (const key in right) if (!(key in left)) return false;
  return true;
}

/** The releases from `floor` up. Undefined if the summary is damaged. */
export function expand({ rows, traits: shared, ...about }: Summary, floor: string): Package | undefined {
  const [major = 0, minor = 0] = floor.split(".").map(Number);
  const parsed = new Map<number, z.infer<typeof traits> | undefined>();
  const releases: Release[] = [];
  for (const entry of rows) {
    if (Array.isArray(entry) && isBelow(String(entry[0]), major, minor)) continue;
    const read = row.safeParse(entry).data;
    if (!read) return undefined;
    const [version, index, time, deprecated, commit] = read;
    if (!valid(version) || compare(version, floor) < 0) continue;
    const own = parsed.get(index) ?? traits.safeParse(shared[index]).data;
    if (!own) return undefined;
    parsed.set(index, own);
    const published = Date.parse(time) || undefined;
    releases.push({ ...own, version, published, deprecated: deprecated || undefined, commit: commit || undefined });
  }
  releases.sort((a, b) => compare(a.version, b.version));
  return { latest: about.latest, repository: about.repository, homepage: about.homepage, releases };
}

/** Rules out most versions without parsing them. */
function isBelow(version: string, major: number, minor: number): boolean {
  const own = Number.parseInt(version, 10);
  return own < major || (own === major && Number.parseInt(version.slice(version.indexOf(".") + 1), 10) < minor);
}

export function releaseOf(found: Package | undefined, version: string): Release | undefined {
  return found?.releases.find((release) => release.version === version);
}
