import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { entriesOf } from "../../base/files.ts";
import { table } from "../../base/lenient.ts";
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
    dependencies: [...new Set(roots.flatMap((root) => toBuild(join(root, "node_modules"))))],
    own: own.filter(({ names }) => names.length > 0),
  };
}

function toBuild(modules: string): string[] {
  const folders = subfolders(modules).flatMap((folder) => (/\/@[^/]+$/.test(folder) ? subfolders(folder) : folder));
  return folders.flatMap((folder) => {
    const files = entriesOf(folder).flatMap((entry) => (entry.isFile() || entry.isDirectory() ? entry.name : []));
    // A false match costs only a command that finds nothing to do.
    const hasScript =
      files.includes(MANIFEST) &&
      (files.includes("binding.gyp") ||
        /"(pre|post)?install"\s*:/.test(readFileSync(join(folder, MANIFEST), "latin1")));
    return [
      ...(hasScript ? [relative(modules, folder)] : []),
      ...(files.includes("node_modules") ? toBuild(join(folder, "node_modules")) : []),
    ];
  });
}

/** Links are not followed. */
function subfolders(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? [join(folder, entry.name)] : []));
}
