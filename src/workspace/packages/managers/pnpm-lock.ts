import { table } from "../../../base/lenient.ts";
import { badLockfile, lineAt, string, strings } from "../data.ts";
import { isVersion, lockedPackages } from "../locked.ts";
import type { Lock } from "../manager.ts";
import { FIELDS } from "../manifest.ts";
import { splitName } from "../name.ts";
import { parseLockText } from "./syml.ts";

/** pnpm 11 and later may put a document about pnpm itself before the project's. */
export function splitDocuments(text: string): [string, string] {
  const last = [...text.matchAll(/^---\r?\n/gm)].at(-1);
  const start = last ? last.index + last[0].length : 0;
  return [text.slice(0, start), text.slice(start)];
}

export function parsePnpmLock(text: string, file: string): Lock {
  const [head, body] = splitDocuments(text);
  const lock = parseLockText(body, file, lineAt(head, head.length) - 1);
  if (!(Number(lock.lockfileVersion) >= 6)) {
    throw badLockfile(`${file}:1`, "this is not a lockfile of pnpm 8 or later.");
  }
  const packages = table(lock.packages);
  // Format 6 has no separate snapshots, and no importers for a lone project.
  const snapshots = table(lock.snapshots ?? packages);
  const importers = table(lock.importers ?? { ".": lock });
  const entries = Object.entries(snapshots).flatMap(([id, snapshot]) => {
    const found = follow("", id);
    return found ? [{ ...found, snapshot: table(snapshot), raw: [packages[withoutPeers(id)], snapshot] }] : [];
  });
  return {
    packages: lockedPackages(
      entries,
      ({ snapshot }) =>
        strings(snapshot.dependencies, snapshot.optionalDependencies).flatMap(([key, to]) => follow(key, to) ?? []),
      ({ raw }) => table(table(raw[0]).resolution).tarball,
    ),
    versionOf(dir, key) {
      const importer = table(importers[dir || "."]);
      const entry = FIELDS.map((field) => table(importer[field])[key]).find(Boolean);
      return follow(key, string(table(entry).version) ?? "")?.version;
    },
  };
}

function withoutPeers(reference: string): string {
  return reference.replace(/\(.*/, "");
}

/** A reference is a version, or `name@version` for an alias. */
function follow(key: string, reference: string): { name: string; version: string } | undefined {
  const plain = withoutPeers(reference).replace(/^\//, "");
  const [name, version] = isVersion(plain) ? [key, plain] : splitName(plain);
  return isVersion(version) ? { name, version } : undefined;
}
