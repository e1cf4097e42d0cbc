import { posix } from "node:path";
import { type Table, table } from "../../../base/lenient.ts";
import { badLockfile, string, strings } from "../data.ts";
import { parseJson } from "../json.ts";
import { isVersion, lockedPackages, needsIn } from "../locked.ts";
import type { Lock } from "../manager.ts";
import { FIELDS } from "../manifest.ts";
import { splitName } from "../name.ts";

const MODULES = "node_modules/";

export function parseNpmLock(text: string, file: string): Lock {
  const lock = table(parseJson(text, file));
  if (!lock.packages && !lock.dependencies && !lock.lockfileVersion) {
    throw badLockfile(`${file}:1`, "this is not an npm lockfile.");
  }
  const folders = new Map(lock.packages ? Object.entries(table(lock.packages)) : flatten(lock.dependencies, ""));
  let specs: Set<string> | undefined;
  /** Registries shape their addresses as they like. Any other tarball's is written in some manifest. */
  const isFromRegistry = (url: string | undefined): boolean => {
    if (!url || /^https?:.*\/-\//.test(url)) return true;
    specs ??= new Set(
      [...folders.values()].flatMap((raw) =>
        strings(...FIELDS.map((field) => table(raw)[field])).map(([, spec]) => spec),
      ),
    );
    return /^https?:/.test(url) && !specs.has(url);
  };
  const entries = new Map<string, { name: string; version: string; raw: Table; folder: string }>();
  for (const [folder, value] of folders) {
    const raw = table(value);
    const version = string(raw.version);
    const at = folder.lastIndexOf(MODULES);
    if (at < 0 || !isVersion(version) || !isFromRegistry(string(raw.resolved))) continue;
    entries.set(folder, { name: string(raw.name) ?? folder.slice(at + MODULES.length), version, raw, folder });
  }

  /** As Node finds it: in the nearest node_modules that has it. */
  const find = (folder: string, key: string): { name: string; version: string } | undefined => {
    const path = folder === "" || folder === "." ? MODULES + key : `${folder}/${MODULES}${key}`;
    if (folders.has(path) || path === MODULES + key) return entries.get(path);
    return find(posix.isAbsolute(folder) ? "" : posix.dirname(folder), key);
  };
  return {
    packages: lockedPackages(
      entries.values(),
      ({ raw, folder }) =>
        needsIn([raw.dependencies, raw.optionalDependencies, raw.peerDependencies], (key) => find(folder, key)),
      ({ raw }) => raw.resolved,
    ),
    versionOf: (dir, key) => find(dir, key)?.version,
  };
}

/** Version 1's nested form as the map of folders that later versions have. */
function flatten(dependencies: unknown, parent: string): [string, unknown][] {
  return Object.entries(table(dependencies)).flatMap(([key, value]): [string, unknown][] => {
    const { dependencies: nested, requires, ...raw } = table(value);
    const written = string(raw.version) ?? "";
    const [name, version] = written.startsWith("npm:") ? splitName(written.slice("npm:".length)) : [key, written];
    const folder = parent + MODULES + key;
    return [[folder, { ...raw, name, version, dependencies: requires }], ...flatten(nested, `${folder}/`)];
  });
}
