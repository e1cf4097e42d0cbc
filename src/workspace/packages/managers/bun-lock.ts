import { table } from "../../../base/lenient.ts";
import { BadInput } from "../../../base/problem.ts";
import { badLockfile, string } from "../data.ts";
import { parseJson } from "../json.ts";
import { isVersion, lockedPackages, needsIn } from "../locked.ts";
import type { Lock } from "../manager.ts";
import { splitName } from "../name.ts";

/** `packages` maps a chain of names, such as `a/@scope/b`, to `[name@version, address, fields, integrity]`. */
export function parseBunLock(text: string, file: string): Lock {
  if (file.endsWith(".lockb")) {
    throw new BadInput(
      `${file} is Bun's old binary lockfile, in which nobody can review a change.`,
      "Run `bun install --save-text-lockfile --frozen-lockfile --lockfile-only`, delete bun.lockb, and commit.",
    );
  }
  const lock = table(parseJson(text, file, true));
  if (!lock.workspaces) throw badLockfile(`${file}:1`, "this is not a Bun lockfile.");
  const packages = table(lock.packages);
  const entries = new Map<string, { name: string; version: string; raw: unknown[]; chain: string }>();
  for (const [chain, raw] of Object.entries(packages)) {
    if (!Array.isArray(raw)) continue;
    const [name, version] = splitName(string(raw[0]) ?? "");
    if (isVersion(version)) entries.set(chain, { name, version, raw, chain });
  }
  const find = (chain: string, key: string): { name: string; version: string } | undefined => {
    if (chain === "") return entries.get(key);
    const parent = chain.replace(/(^|\/)(@[^/]+\/)?[^/]*$/, "");
    return `${chain}/${key}` in packages ? entries.get(`${chain}/${key}`) : find(parent, key);
  };
  return {
    packages: lockedPackages(
      entries.values(),
      ({ raw, chain }) => {
        const { dependencies, optionalDependencies, peerDependencies } = table(raw[2]);
        return needsIn([dependencies, optionalDependencies, peerDependencies], (key) => find(chain, key));
      },
      ({ raw }) => raw[1],
    ),
    versionOf: (dir, key) => find((dir && string(table(table(lock.workspaces)[dir]).name)) || "", key)?.version,
  };
}
