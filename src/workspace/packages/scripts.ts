import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { table } from "./data.ts";
import type { InstallScripts } from "./manager.ts";
import { MANIFEST, type Manifest } from "./manifest.ts";

const ON_INSTALL = ["preinstall", "install", "postinstall"];
const LIFECYCLE = [...ON_INSTALL, "prepublish", "preprepare", "prepare", "postprepare"];
/** Where pnpm, Bun and Yarn's Plug'n'Play unpack packages, each in a folder with its own node_modules. */
const STORES = ["node_modules/.pnpm", "node_modules/.bun", "node_modules/.store", ".yarn/unplugged"];

/** What is left to run in the project at `folder`, after an install with scripts off. */
export function findInstallScripts(folder: string, manifests: Manifest[]): InstallScripts {
  const stored = STORES.flatMap((store) => subfolders(join(folder, store)));
  const roots = [...manifests.map(({ dir }) => join(folder, dir)), ...stored];
  const own = manifests.map((manifest) => {
    const scripts = table(manifest.data.scripts);
    const buildsAddon = entriesOf(join(folder, manifest.dir)).some(({ name }) => name === "binding.gyp");
    return { manifest, names: LIFECYCLE.filter((name) => scripts[name] || (name === "install" && buildsAddon)) };
  });
  return {
    inDependencies: roots.some((root) => subfolders(join(root, "node_modules")).some(needsBuilding)),
    own: own.filter(({ names }) => names.length > 0),
  };
}

function needsBuilding(folder: string): boolean {
  const entries = entriesOf(folder);
  if (!entries.some((entry) => entry.name === MANIFEST && entry.isFile())) {
    return /\/@[^/]+$/.test(folder) && subfolders(folder).some(needsBuilding);
  }
  // A false match costs only a command that finds nothing to do.
  return (
    entries.some(({ name }) => name === "binding.gyp") ||
    /"(pre|post)?install"\s*:/.test(readFileSync(join(folder, MANIFEST), "latin1")) ||
    (entries.some(({ name }) => name === "node_modules") &&
      subfolders(join(folder, "node_modules")).some(needsBuilding))
  );
}

/** Links are not followed. */
function subfolders(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? [join(folder, entry.name)] : []));
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
