import { digest } from "../../base/digest.ts";
import { string, strings } from "./data.ts";
import { PUBLIC_REGISTRY } from "./npmrc.ts";
import { parseSpec } from "./specs.ts";
import type { LockedPackage } from "./types.ts";

/** Gathers a lockfile's entries. Copies of one version, in several folders or with other peers, become one package. */
export function lockedPackages<Entry extends { name: string; version: string; raw: unknown }>(
  entries: Iterable<Entry>,
  needsOf: (entry: Entry) => LockedPackage["needs"],
  addressOf: (entry: Entry) => unknown,
): LockedPackage[] {
  const groups = new Map<string, { first: Entry; copies: Entry[] }>();
  for (const entry of entries) {
    const id = `${entry.name}@${entry.version}`;
    const group = groups.get(id) ?? { first: entry, copies: [] };
    group.copies.push(entry);
    groups.set(id, group);
  }
  return [...groups.values()].map(({ first, copies }) => {
    let needs: LockedPackage["needs"] | undefined;
    // Most readers want only names and versions, so the rest is worked out on request.
    return {
      name: first.name,
      version: first.version,
      address: string(addressOf(first)),
      get needs() {
        needs ??= [...new Map(copies.flatMap(needsOf).map((need) => [JSON.stringify(need), need])).values()];
        return needs;
      },
      get fingerprint() {
        return digest([...new Set(copies.map(({ raw }) => digest(raw)))].sort());
      },
    };
  });
}

/** The needs in these maps of specs, as `find` resolves them in the lockfile. */
export function needsIn(
  maps: unknown[],
  find: (key: string, spec: string) => { name: string; version: string } | undefined,
): LockedPackage["needs"] {
  return strings(...maps).flatMap(([key, spec]) => {
    const found = find(key, spec);
    return found ? [{ name: found.name, version: found.version, range: parseSpec(key, spec)?.range }] : [];
  });
}

export function isVersion(text: string | undefined): text is string {
  return text !== undefined && /^\d+\.\d+\.\d+[\w.+-]*$/.test(text);
}

/**
 * A lockfile that has its packages from the public registry keeps to the name it uses for it, which may be Yarn's.
 * The address of this machine's mirror is nobody else's business, and CI could not reach it.
 */
export function keepPublic(text: string, original: string, registry: string): string {
  const [alias] = /https:\/\/\w+\.yarnpkg\.com\//.exec(original) ?? [];
  const usual = original.includes(PUBLIC_REGISTRY) ? PUBLIC_REGISTRY : alias;
  return usual && !original.includes(registry) ? text.replaceAll(registry, usual) : text;
}
