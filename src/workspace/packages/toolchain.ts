import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { table } from "../../base/lenient.ts";
import type { Outage } from "../../base/problem.ts";
import type { Repo } from "../../config/schema.ts";
import type { Snapshot, Tree } from "../types.ts";
import { string } from "./data.ts";
import { download } from "./download.ts";
import { type Layout, LOCKFILES, readLayout, readManifests } from "./layout.ts";
import { variablesIn } from "./npmrc.ts";
import { failedFetch } from "./outage.ts";
import { findProgram } from "./program.ts";
import { type Connection, readConnection, routes } from "./registries.ts";
import { remove, Scratch } from "./scratch.ts";
import { findInstallScripts } from "./scripts.ts";
import type { Toolchain } from "./types.ts";

/** Cheapest first. Of the names in a row, the first that the project has is run. */
const CHECKS = [["lint"], ["typecheck", "type-check", "check-types"], ["build"], ["test"]];
const ALWAYS_SET = ["HOME", "PATH", "TMPDIR", "USER", "CI"];

/** `toolsDir` is shared by all repositories, readable but not writable in the sandbox. */
export async function toolchainFor(
  snapshot: Snapshot,
  repo: Repo,
  { cacheDir, toolsDir }: { cacheDir: string; toolsDir: string },
): Promise<Toolchain> {
  const layout = await readLayout(snapshot, repo);
  if (!layout) return { checks: [], hosts: [], env: {}, path: [], read: [], install: async () => {} };
  const connection = await readConnection(layout);
  const registry = connection.registryFor("").url;
  return {
    checks: defaultChecks(layout),
    ...routes(connection),
    ...(await findProgram(layout, connection, toolsDir)),
    env: {
      ...blankVariables(connection),
      // Scripts call npm and npx whatever the project's manager is.
      npm_config_registry: registry,
      npm_config_cache: join(cacheDir, "npm"),
      npm_config_update_notifier: "false",
      ...(connection.other.nodedir && { npm_config_nodedir: connection.other.nodedir }),
      ...layout.manager.env(cacheDir, registry),
    },
    install: (tree) => install(tree, snapshot, repo, connection),
  };
}

export function defaultChecks({ root, manager: { command } }: Layout): string[] {
  const scripts = table(root.data.scripts);
  const isReal = (name: string): boolean => !/^\s*$|no test specified/.test(string(scripts[name]) ?? "");
  const names = CHECKS.flatMap((spellings) => spellings.find(isReal) ?? []);
  // `bun test` is Bun's own test runner, not the script.
  return names.map((name) => (name === "test" && command !== "bun" ? `${command} test` : `${command} run ${name}`));
}

/** Yarn runs nothing while a settings file names a variable that is not set. */
function blankVariables({ layers }: Connection): Record<string, string> {
  const names = layers.flatMap(({ values }) => variablesIn(JSON.stringify(values)));
  return Object.fromEntries(names.filter((name) => !ALWAYS_SET.includes(name)).map((name) => [name, ""]));
}

/** Reads the manifests from the worktree, where a change may have edited them, or added or removed a lockfile. */
async function install(tree: Tree, snapshot: Snapshot, repo: Repo, connection: Connection): Promise<void> {
  const lockfiles = Object.keys(LOCKFILES).map((file) => posix.join(repo.folder ?? "", file));
  const paths = [
    ...(await snapshot.list()).filter((path) => !lockfiles.includes(path)),
    ...lockfiles.filter((path) => existsSync(join(tree.path, path))),
  ];
  const layout = await readLayout({ list: async () => paths, read: (path) => tree.read(path) }, repo);
  if (!layout) return;
  const { manager } = layout;
  const manifests = await readManifests(layout, (await manager.declarations(layout)).workspaces);
  const empty = (): Promise<unknown> =>
    Promise.all(manifests.map(({ dir }) => remove(tree, layout, join(dir, "node_modules"))));
  const scratch = new Scratch(tree, layout);
  for (const file of [...manifests.map(({ file }) => file), ...(manager.rewrites ?? [])]) await scratch.keep(file);
  try {
    if (layout.lockfile && manager.lockForDownload) {
      const text = (await layout.text(layout.lockfile)) ?? "";
      const shown = manager.lockForDownload(text, connection, tree.cacheDir);
      if (shown !== text) await scratch.write(layout.lockfile, shown);
    }
    const fetchAll = async (): Promise<Outage | undefined> =>
      failedFetch((await download(tree, layout, connection, manager.download(layout))).output);
    // An optional package that cannot be fetched is left out with exit code 0, and the checks would blame an update.
    if (await fetchAll()) {
      await empty();
      const outage = await fetchAll();
      if (outage) throw outage;
    }
    if (connection.other["ignore-scripts"] === "true") return;
    const scripts = findInstallScripts(join(tree.path, layout.at(".")), manifests);
    if (scripts.dependencies.length === 0 && scripts.own.length === 0) return;
    const build = manager.build(layout, scripts);
    if (build.afresh) await empty();
    for (const { argv, env } of build.commands) await tree.spawn(argv, { env });
  } finally {
    await scratch.restore();
  }
}
