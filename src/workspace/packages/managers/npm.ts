import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { type Table, table } from "../../../base/lenient.ts";
import { timestamp } from "../../../base/time.ts";
import { string } from "../data.ts";
import { LOGS } from "../download.ts";
import { parseJson, withEntries } from "../json.ts";
import { keepPublic } from "../locked.ts";
import type { Job, Manager } from "../manager.ts";
import { MANIFEST, overridesIn, workspacePatterns } from "../manifest.ts";
import type { Connection } from "../registries.ts";
import type { Move } from "../types.ts";
import { parseNpmLock } from "./npm-lock.ts";

export const manager: Manager = {
  command: "npm",
  program: async ({ version }) => (version ? { package: "npm", fits: "*" } : undefined),
  declarations: async ({ root }) => ({
    workspaces: workspacePatterns(root),
    places: overridesIn(root.data.overrides, MANIFEST, ["overrides"]),
  }),
  parseLock: parseNpmLock,
  env: () => ({
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_fetch_retries: "1",
    npm_config_fetch_retry_mintimeout: "500",
    npm_config_fetch_retry_maxtimeout: "500",
    npm_config_fetch_timeout: "45000",
  }),
  download: ({ lockfile }) => ({
    argv: ["npm", lockfile ? "ci" : "install", "--ignore-scripts"],
    // Only its log tells of an optional package that it could not fetch.
    env: { npm_config_logs_dir: LOGS },
  }),
  lockForDownload: withCachedAddresses,
  build(_layout, { dependencies, own }) {
    const isRoot = ({ manifest }: (typeof own)[number]): boolean => manifest.dir === "";
    const members = own.filter((one) => !isRoot(one)).map(({ manifest }) => `./${manifest.dir}`);
    // With no names, `rebuild` would run the root's scripts too, ahead of those it depends on.
    const names = [...dependencies, ...members];
    const rebuild = names.length > 0 ? [["npm", "rebuild", "--", ...names]] : [];
    // With --ignore-scripts, `run` leaves out a script's pre and post, which are listed themselves.
    const scripts = (own.find(isRoot)?.names ?? []).map((name) =>
      name === "install" && !table(own[0]?.manifest.data.scripts).install
        ? ["npm", "exec", "--call", "node-gyp rebuild"]
        : ["npm", "run", name, "--ignore-scripts"],
    );
    return { commands: [...rebuild, ...scripts].map((argv) => ({ argv })) };
  },
  move,
};

async function move(job: Job): Promise<void> {
  const { layout, edits, minimumAgeMs } = job;
  const originalText = (await layout.text(layout.lockfile ?? "")) ?? "{}";
  const original = table(JSON.parse(originalText));
  const version = Number(original.lockfileVersion ?? 1);
  const argv = ["npm", "install", "--package-lock-only", "--ignore-scripts"];
  // The lockfile's own habits hold, whatever this machine's npm prefers.
  const env = {
    npm_config_package_lock: "true",
    npm_config_lockfile_version: String(version),
    npm_config_omit_lockfile_registry_resolved: String(
      job.locked.length > 0 && !/"resolved": *"http/.test(originalText),
    ),
  };

  await job.write("pinned");
  const hasPins = Object.keys(job.pins).length > 0;
  if (hasPins) {
    await job.adjust(MANIFEST, (text) => withEntries(text, ["overrides"], job.pins));
    await job.editLock((text) => forget(text, job.moves));
  }
  await job.run({
    argv,
    env: { ...env, ...(minimumAgeMs > 0 && { npm_config_before: timestamp(Date.now() - minimumAgeMs) }) },
  });

  // The older formats repeat ranges in other places, which only npm can put right.
  const isRepeated = hasPins || edits.some(({ place }) => place.role === "override" || place.file !== MANIFEST);
  if (version < 3 && isRepeated) {
    await job.write("final");
    await job.run({ argv, env });
  }
  await job.editLock((text) => {
    // A project with no name is given that of its folder.
    const lock = { ...table(JSON.parse(text)), name: original.name };
    const packages = table(table(lock).packages);
    for (const { place, pinned, final } of edits) {
      const entry = table(packages[place.file === MANIFEST ? "" : posix.dirname(place.file)]);
      const ranges = table(entry[place.path[0] ?? ""]);
      if (ranges[place.key] === pinned) ranges[place.key] = final;
    }
    const written = JSON.stringify(lock, null, /^[ \t]+/m.exec(originalText)?.[0]);
    return keepPublic(written, originalText, job.registry);
  });
}

/** npm applies a new override only to what it has to look up. */
function forget(text: string, moves: Move[]): string {
  const isOld = (key: string, { name = key.split("node_modules/").at(-1), version }: Table): boolean =>
    moves.some((move) => move.transitive && move.name === name && move.from === version);
  return JSON.stringify(JSON.parse(text, (key, value: unknown) => (isOld(key, table(value)) ? undefined : value)));
}

/**
 * For an entry with no address npm asks the registry twice, even if it has the package. With any address it goes by
 * the hash alone, so the usual one is given to those that are in its cache.
 */
function withCachedAddresses(text: string, { registryFor }: Connection, cacheDir: string): string {
  if (/"resolved": *"http/.test(text)) return text;
  const lock = parseJson(text, "package-lock.json");
  for (const [folder, value] of Object.entries(table(table(lock).packages))) {
    const entry = table(value);
    const [, hash] = /^sha512-(\S+)$/.exec(string(entry.integrity) ?? "") ?? [];
    if (!hash || entry.resolved) continue;
    const file = Buffer.from(hash, "base64")
      .toString("hex")
      .replace(/^(..)(..)/, "$1/$2/");
    if (!existsSync(join(cacheDir, "npm/_cacache/content-v2/sha512", file))) continue;
    const name = string(entry.name) ?? folder.replace(/.*node_modules\//, "");
    entry.resolved = `${registryFor(name).url}${name}/-/${posix.basename(name)}-${entry.version}.tgz`;
  }
  return JSON.stringify(lock);
}
