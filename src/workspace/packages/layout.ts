import { posix } from "node:path";
import { table } from "../../base/lenient.ts";
import { BadInput } from "../../base/problem.ts";
import { decodeText } from "../../base/text.ts";
import type { Repo } from "../../config/schema.ts";
import { string } from "./data.ts";
import { type Manager, type ManagerName, managers } from "./manager.ts";
import { MANIFEST, type Manifest, parseManifest } from "./manifest.ts";
import { splitName } from "./name.ts";
import type { Files } from "./types.ts";

/** With several, and no manager named, the first wins. */
export const LOCKFILES: Record<string, string> = {
  "pnpm-lock.yaml": "pnpm",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "yarn.lock": "yarn",
  "npm-shrinkwrap.json": "npm",
  "package-lock.json": "npm",
};
const SETTINGS_FILES: Record<string, string> = { "pnpm-workspace.yaml": "pnpm", ".yarnrc.yml": "yarn" };

/** A project's files and its package manager. Paths are from the project's folder. */
export interface Layout {
  repo: Repo;
  files: Files;
  name: ManagerName;
  manager: Manager;
  /** The manager's version or range, if the repository names one. */
  version: string | undefined;
  root: Manifest;
  lockfile: string | undefined;
  paths: Set<string>;
  /** The path from the repository's root. */
  at(file: string): string;
  text(file: string): Promise<string | undefined>;
}

/** Undefined without a package.json. */
export async function readLayout(files: Files, repo: Repo): Promise<Layout | undefined> {
  const at = (file: string): string => posix.join(repo.folder ?? "", file);
  const prefix = at(MANIFEST).slice(0, -MANIFEST.length);
  const listed = await files.list();
  const paths = new Set(listed.flatMap((path) => (path.startsWith(prefix) ? [path.slice(prefix.length)] : [])));
  const texts = new Map<string, Promise<string | undefined>>();
  const text = async (file: string): Promise<string | undefined> => {
    if (paths.has(file) && !texts.has(file)) texts.set(file, readText(files, at(file)));
    return texts.get(file);
  };

  // Each read is a round trip to git, so those that will be needed go together.
  const [rootText] = await Promise.all([MANIFEST, ".npmrc", ...Object.keys(LOCKFILES)].map(text));
  if (rootText === undefined) return undefined;
  const root = parseManifest(rootText, MANIFEST, at(MANIFEST));
  const present = Object.entries({ ...LOCKFILES, ...SETTINGS_FILES }).filter(([file]) => paths.has(file));
  const [command, version] = namedManager(root, present[0]?.[1] ?? "npm");
  const lockfile = present.find(([file, owner]) => owner === command && file in LOCKFILES)?.[0];
  const name = command === "yarn" && isBerry(await text("yarn.lock"), version, paths) ? "berry" : command;
  if (!isManagerName(name)) {
    throw new BadInput(
      `${at(MANIFEST)}: the package manager "${name}" is not one that sereno can drive.`,
      "Name npm, pnpm, yarn or bun in packageManager.",
    );
  }
  if (!lockfile && prefix) await refuseMember(files, repo, listed, at(MANIFEST));
  const { manager } = await managers[name]();
  return { repo, files, name, manager, version, root, lockfile, paths, at, text };
}

/** The root manifest, then those of its workspaces. */
export async function readManifests(layout: Layout, patterns: string[]): Promise<Manifest[]> {
  if (patterns.length === 0) return [layout.root];
  const { default: picomatch } = await import("picomatch");
  const globs = (negated: boolean): string[] =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === negated)
      .map((pattern) => posix.join(pattern.replace(/^!?\/?/, ""), MANIFEST));
  const isMember = picomatch(globs(false), { ignore: [...globs(true), "**/node_modules/**"] });
  const files = [...layout.paths].filter((file) => file.endsWith(`/${MANIFEST}`) && isMember(file));
  const members = files.map(async (file) => parseManifest((await layout.text(file)) ?? "{}", file, layout.at(file)));
  return [layout.root, ...(await Promise.all(members))];
}

/** A workspace's lockfile is at its root, and would be left behind by a change made in the member alone. */
async function refuseMember(files: Files, repo: Repo, listed: string[], manifest: string): Promise<void> {
  const roots = listed
    .filter((path) => posix.basename(path) in LOCKFILES)
    .map((path) => posix.dirname(path))
    .filter((folder) => (folder === "." || manifest.startsWith(`${folder}/`)) && folder !== posix.dirname(manifest));
  for (const folder of new Set(roots)) {
    const outer = await readLayout(files, { ...repo, folder });
    const members = outer ? await readManifests(outer, (await outer.manager.declarations(outer)).workspaces) : [];
    if (!members.some(({ file }) => outer?.at(file) === manifest)) continue;
    throw new BadInput(
      `${posix.dirname(manifest)} is a workspace of the project in ${posix.join(folder, MANIFEST)}.`,
      folder === "." ? "Remove `folder:` from sereno.yaml." : `Set \`folder: ${folder}\` in sereno.yaml.`,
    );
  }
}

export async function readText(files: Pick<Files, "read">, path: string): Promise<string | undefined> {
  const bytes = await files.read(path);
  return bytes && decodeText(bytes);
}

function namedManager({ data }: Manifest, guess: string): [string, string | undefined] {
  if (data.packageManager) {
    const [name, version] = splitName(data.packageManager);
    return [name, version || undefined];
  }
  const engines = [table(data.devEngines).packageManager].flat().map(table);
  const engine = engines.find(({ name }) => name === guess) ?? engines[0];
  return [string(engine?.name) ?? guess, string(engine?.version)];
}

function isBerry(lockfile: string | undefined, version: string | undefined, paths: Set<string>): boolean {
  if (lockfile) return /^__metadata:/m.test(lockfile);
  return version ? !/^\D*[01]\b/.test(version) : paths.has(".yarnrc.yml");
}

function isManagerName(name: string): name is ManagerName {
  return Object.hasOwn(managers, name);
}
