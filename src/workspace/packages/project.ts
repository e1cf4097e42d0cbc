import { table } from "../../base/lenient.ts";
import type { Repo } from "../../config/schema.ts";
import { string, strings } from "./data.ts";
import { type Layout, readLayout, readManifests } from "./layout.ts";
import type { Declarations, Lock, Place } from "./manager.ts";
import { FIELDS, KINDS, type Manifest } from "./manifest.ts";
import { type Connection, readConnection, withLockedHosts } from "./registries.ts";
import { allows, parseSpec } from "./specs.ts";
import type { Dependency, Files, Project } from "./types.ts";

/** A project, with what a move needs to know besides. */
export interface Survey {
  project: Project;
  layout: Layout;
  declared: Declarations;
  manifests: Manifest[];
  connection: Connection;
  /** Each dependency, and where its range is written: in its manifest or in a catalog. */
  uses: { dependency: Dependency; place: Place }[];
}

export async function readProject(files: Files, repo: Repo): Promise<Project | undefined> {
  const layout = await readLayout(files, repo);
  return layout && (await survey(layout)).project;
}

export async function survey(layout: Layout): Promise<Survey> {
  const [declared, connection] = await Promise.all([layout.manager.declarations(layout), readConnection(layout)]);
  const [manifests, lock] = await Promise.all([readManifests(layout, declared.workspaces), readLock(layout, declared)]);
  const members = new Map(manifests.slice(1).map(({ data }) => [data.name, string(data.version) ?? "0.0.0"]));
  const catalogs = new Map(declared.places.map((place) => [`${place.catalog} ${place.key}`, place]));
  const uses: Survey["uses"] = [];
  const unmanaged: Project["unmanaged"] = [];

  for (const { file, dir, data } of manifests) {
    for (const field of FIELDS) {
      for (const [key, written] of strings(data[field])) {
        if (written.startsWith("workspace:")) continue;
        const catalog = written.startsWith("catalog:") && (written.slice("catalog:".length) || "default");
        const own: Place = { role: "dependency", file, path: [field, key], key, spec: written };
        const place = catalogs.get(`${catalog} ${key}`) ?? own;
        const spec = parseSpec(key, place.spec);
        if (!spec) {
          unmanaged.push({ name: key, spec: place.spec });
          continue;
        }
        const { name, range } = spec;
        const locked = lock?.versionOf(dir, key, place.spec);
        const member = members.get(name);
        if (locked === undefined && member !== undefined && (range === "*" || allows(range, member))) continue;
        uses.push({ dependency: { key, name, range, kind: KINDS[field], manifest: layout.at(file), locked }, place });
      }
    }
  }

  const project: Project = {
    manager: layout.name,
    lockfile: layout.lockfile && layout.at(layout.lockfile),
    nodeRange: string(table(layout.root.data.engines).node),
    dependencies: uses.map(({ dependency }) => dependency),
    unmanaged,
    locked: lock?.packages ?? [],
    overrides: declared.places.flatMap(({ role, key, spec }) => {
      const parsed = role === "override" ? parseSpec(key, spec) : undefined;
      return parsed ? [{ name: parsed.name, range: parsed.range }] : [];
    }),
    minimumAgeMs: declared.minimumAgeMs ?? connection.minimumAgeMs,
    registryFor: withLockedHosts(connection, lock?.packages ?? []),
    origin: { repo: layout.repo, files: layout.files },
  };
  return { project, layout, declared, manifests, connection, uses };
}

async function readLock(layout: Layout, declared: Declarations): Promise<Lock | undefined> {
  const { lockfile, manager } = layout;
  if (!lockfile) return undefined;
  return manager.parseLock((await layout.text(lockfile)) ?? "", layout.at(lockfile), declared);
}
