import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeEach, onTestFinished, vi } from "vitest";
import { repo as repoSchema } from "../../../src/config/schema.ts";
import { type MoveResult, moveVersions, readProject } from "../../../src/workspace/packages/public.ts";
import { startRegistry } from "../../stand-ins/registry.ts";
import { commit, git, makeWorkspace, tempDir, writeFiles } from "../fixtures.ts";

const modules = join(import.meta.dirname, "../../tools/node_modules");
const native = (scope, file) => join(modules, scope, readdirSync(join(modules, scope)).sort()[0], file);
const tool = (command, file, folder, lockfile, lock) => {
  const { version } = JSON.parse(readFileSync(join(modules, folder, "package.json"), "utf8"));
  return { command, file, lockfile, lock, packageManager: `${command}@${version}` };
};

export const TOOLS = {
  npm: {
    command: "npm",
    file: "npm",
    lockfile: "package-lock.json",
    lock: ["--package-lock-only", "--ignore-scripts"],
  },
  pnpm10: tool("pnpm", join(modules, "pnpm10/bin/pnpm.cjs"), "pnpm10", "pnpm-lock.yaml", [
    "--lockfile-only",
    "--ignore-scripts",
  ]),
  pnpm12: tool("pnpm", native("@pnpm", "pnpm"), "pnpm12", "pnpm-lock.yaml", ["--lockfile-only", "--ignore-scripts"]),
  yarn: tool("yarn", join(modules, "yarn/bin/yarn.js"), "yarn", "yarn.lock", ["--ignore-scripts"]),
  berry: tool("yarn", join(modules, "@yarnpkg/cli-dist/bin/yarn.js"), "@yarnpkg/cli-dist", "yarn.lock", [
    "--mode=update-lockfile",
  ]),
  bun: tool("bun", native("@oven", "bin/bun"), "bun", "bun.lock", ["--lockfile-only", "--ignore-scripts"]),
};
export const SANDBOX = { sandbox: "on" };
export const EVERY = Object.keys(TOOLS);
export const THREE_DAYS_AGO = new Date(Date.now() - 3 * 86_400_000);
export const YOUNG = { time: new Date(Date.now() - 3_600_000).toISOString() };

/** Gives each test an empty home, none of this machine's npm settings, and every manager on PATH, which it returns. */
export function isolate() {
  const root = mkdtempSync(join(tmpdir(), "managers-"));
  const folders = EVERY.slice(1).map((name) => {
    mkdirSync(join(root, name));
    symlinkSync(TOOLS[name].file, join(root, name, TOOLS[name].command));
    return join(root, name);
  });
  const path = [...folders, process.env.PATH].join(delimiter);
  beforeEach(() => {
    vi.unstubAllEnvs();
    for (const name of Object.keys(process.env)) if (/^npm_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv("PATH", path);
    vi.stubEnv("HOME", tempDir());
    vi.stubEnv("npm_config_globalconfig", join(root, "none"));
  });
  afterAll(() => rmSync(root, { recursive: true }));
  return path;
}

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A registry that has nothing above 1.0.0 until `publish`, so that a first install locks those. */
export async function registryOf(catalogue) {
  const early = ({ versions }) => Object.entries(versions).filter(([version]) => /^(0\.|1\.0\.0$)/.test(version));
  const first = Object.entries(catalogue).map(([name, pkg]) => [name, { versions: Object.fromEntries(early(pkg)) }]);
  const registry = await startRegistry({ catalogue: Object.fromEntries(first) });
  onTestFinished(() => registry.close());
  const publish = () => {
    for (const [name, pkg] of Object.entries(catalogue)) registry.setPackage(name, pkg);
  };
  return { ...registry, publish };
}

export function versions(...listed) {
  const entries = listed.map((one) => (typeof one === "string" ? [one, {}] : one));
  return { versions: Object.fromEntries(entries) };
}

/** Runs the manager's install as its user would, outside sereno. */
export async function lock(name, folder, flags = []) {
  const home = tempDir();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    npm_config_manage_package_manager_versions: "false",
    pnpm_config_pm_on_fail: "ignore",
    pnpm_config_update_notifier: "false",
    YARN_ENABLE_TELEMETRY: "false",
    YARN_CACHE_FOLDER: join(home, "yarn"),
    YARN_INSTALL_STATE_PATH: join(home, "state.gz"),
  };
  await promisify(execFile)(TOOLS[name].file, ["install", ...TOOLS[name].lock, ...flags], { cwd: folder, env }).catch(
    (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
  );
}

/**
 * A committed project of the manager `name`, locked by it at 1.0.0 of everything.
 * `files` are there when it is locked; `prepare(folder, registry)` may change them before the commit.
 */
export async function makeProject(name, catalogue, manifest, options = {}) {
  const { files = {}, yarnrc = "", folder = "", flags, locked = true, prepare } = options;
  const registry = await registryOf(catalogue);
  const source = tempDir();
  const root = join(source, folder);
  const { packageManager } = TOOLS[name];
  const settings = {
    berry: { ".yarnrc.yml": `npmRegistryServer: "${registry.url}"\nunsafeHttpWhitelist: [127.0.0.1]\n${yarnrc}` },
    yarn: { ".yarnrc": `registry "${registry.url}"\n` },
  };
  writeFiles(root, {
    "package.json": json({ name: "project", private: true, packageManager, ...manifest }),
    ".gitignore": "node_modules\n.pnp.*\n",
    ...(settings[name] ?? { ".npmrc": `registry=${registry.url}\n` }),
    ...files,
  });
  if (locked) await lock(name, root, flags);
  rmSync(join(root, "node_modules"), { recursive: true, force: true });
  await prepare?.(root, registry);
  git(source, "init", "-q", "--template=", "-b", "main");
  commit(source, {});
  registry.publish();
  registry.requests.length = 0;
  return { source, root, registry };
}

/** The project in a workspace. The sandbox is slow to start, so a test asks for it where it could matter. */
export async function open({ source }, settings = {}) {
  const opened = await makeWorkspace(source, settings);
  const { workspace, clone, start, repo } = opened;
  const project = await readProject(clone.snapshot(start.commit), repo);
  const move = async (...moves) => {
    let result: MoveResult;
    const change = await workspace.change("move", "Move", async (tree) => {
      result = await moveVersions(tree, project, moves, { before: THREE_DAYS_AGO });
    });
    const text = (path) => opened.show(change, path);
    return { result, change, text, locked: result.project && lockedIn(result.project) };
  };
  return { ...opened, project, move };
}

export const lockedIn = (project) => project.locked.map(({ name, version }) => `${name}@${version}`).sort();
export const to = (name, version, more = {}) => ({ name, from: "1.0.0", to: version, ...more });

/** Reads a project that is given as its files. */
export function read(files, settings = {}) {
  const snapshot = {
    commit: "0",
    list: async () => Object.keys(files),
    read: async (path) => Buffer.from(typeof files[path] === "string" ? files[path] : json(files[path])),
  };
  const repo = repoSchema.parse({ name: "project", source: tempDir(), sandbox: "off", ...settings });
  return Object.assign(readProject(snapshot, repo), { snapshot, repo });
}
