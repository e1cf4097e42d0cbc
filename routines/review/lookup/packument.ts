import valid from "semver/functions/valid.js";
import * as z from "zod";
import { jsonIn, type Table, table } from "../../../src/index.ts";
import { compare } from "../versions.ts";

// Old releases hold every shape ever published, so a malformed field counts as absent.
const text = z.string().optional().catch(undefined);
const ranges = z.record(z.string(), z.string().catch("*")).default({}).catch({});

const release = z.object({
  version: z.string().refine((version) => valid(version) !== null),
  /** In milliseconds. Some mirrors give none. */
  published: z.number().optional(),
  deprecated: text,
  commit: text,
  node: text,
  dependencies: ranges,
  /** The names among `dependencies` that are optional and not bundled. */
  optional: z.array(z.string()).optional(),
  peers: ranges,
  licence: text,
  publisher: text,
  provenance: z.literal(true).optional(),
  installScript: z.literal(true).optional(),
});

/** A packument cut down to what the review reads. */
export const summary = z.object({
  latest: text,
  repository: text,
  homepage: text,
  /** Lowest first, from the version that was asked for. */
  releases: z.array(release),
});

export type Release = z.infer<typeof release>;
export type Package = z.infer<typeof summary>;

const VERSIONS = '"versions":{';

/** The releases from `floor` up. Undefined if the bytes are not a packument. */
export function readPackument(bytes: Buffer, floor: string): Package | undefined {
  const wanted = atLeast(floor);
  const packument = parseFrom(bytes, floor, wanted) ?? table(jsonIn(bytes.toString()));
  const [versions, times] = [table(packument.versions), table(packument.time)];
  if (versions !== packument.versions) return undefined;
  const latest = valid(String(table(packument["dist-tags"]).latest)) ?? undefined;
  const newest = table(versions[latest ?? ""]);
  const source = newest.repository ?? packument.repository;
  return summary.parse({
    latest,
    repository: table(source).url ?? source,
    homepage: newest.homepage ?? packument.homepage,
    releases: Object.keys(versions)
      .filter(wanted)
      .sort(compare)
      .map((version) => describe(version, table(versions[version]), times[version])),
  });
}

/**
 * Nearly all of a packument is old releases, and parsing them would be most of a look-up's time. So this cuts out
 * what comes before `floor`. It gives up unless the rest is JSON and has every wanted release that `time` lists.
 */
function parseFrom(bytes: Buffer, floor: string, wanted: (version: string) => boolean): Table | undefined {
  const head = bytes.indexOf(VERSIONS);
  const tail = bytes.lastIndexOf(`"${floor}":{`);
  if (head < 0 || tail < head) return undefined;
  const packument = table(jsonIn(bytes.toString("utf8", 0, head) + VERSIONS + bytes.toString("utf8", tail)));
  const [versions, times] = [table(packument.versions), table(packument.time)];
  if (!(floor in versions && floor in times)) return undefined;
  for (const version in times) if (!(version in versions) && wanted(version)) return undefined;
  return packument;
}

function atLeast(floor: string): (version: string) => boolean {
  const [major = 0, minor = 0] = floor.split(".").map(Number);
  return (version) => {
    // Rules out most versions without parsing them.
    const own = Number.parseInt(version, 10);
    if (own < major || (own === major && Number.parseInt(version.slice(version.indexOf(".") + 1), 10) < minor))
      return false;
    return valid(version) !== null && compare(version, floor) >= 0;
  };
}

function describe(version: string, manifest: Table, time: unknown): Table {
  const { preinstall, install, postinstall } = table(manifest.scripts);
  const { deprecated } = manifest;
  return {
    version,
    published: Date.parse(String(time)) || undefined,
    deprecated: deprecated === true ? "no reason given" : String(deprecated || "").slice(0, 200) || undefined,
    commit: manifest.gitHead,
    node: table(manifest.engines).node,
    dependencies: { ...table(manifest.dependencies), ...table(manifest.optionalDependencies) },
    optional: optionalOf(manifest),
    peers: manifest.peerDependencies,
    licence: table(manifest.license).type ?? manifest.license,
    publisher: table(manifest._npmUser).name,
    provenance: Boolean(table(table(manifest.dist).attestations).provenance) || undefined,
    installScript: Boolean(manifest.hasInstallScript || preinstall || install || postinstall) || undefined,
  };
}

function optionalOf({ optionalDependencies, bundleDependencies, bundledDependencies }: Table): string[] | undefined {
  if (!optionalDependencies) return undefined;
  const bundled = [bundleDependencies, bundledDependencies].flat();
  return Object.keys(table(optionalDependencies)).filter((name) => !bundled.includes(name) && !bundled.includes(true));
}

export function releaseOf(found: Package | undefined, version: string): Release | undefined {
  return found?.releases.find((one) => one.version === version);
}
