// npm runs this before it packs sereno or installs it from git or a folder, and after any install in a checkout.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { carryLibraries } from "./extras.mjs";

const { env } = process;
const root = join(import.meta.dirname, "..");
const isRoot = (path = "") => existsSync(path) && realpathSync(path) === root;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
const isInstall = ["install", "ci"].includes(env.npm_command);

if (isInstall && isGlobal && env._PACOTE_NO_PREPARE_) undoLink();
else if (!isInstall || isGlobal || !isRoot(env.npm_config_local_prefix)) await build();

async function build() {
  // They are meant for sereno's own installation, not for fetching what builds it.
  for (const name of ["global", "location", "dry_run"]) delete env[`npm_config_${name}`];
  await import(isInstall && existsSync(join(root, "node_modules", "esbuild")) ? "./build.mjs" : "./setup.mjs");
  carryLibraries(root, join(root, "dist"));
}

/**
 * To install from git, npm first runs `npm install` in a temporary clone. That inherits --global, so it puts a link
 * to the clone where the package is about to be unpacked, and the package is deleted with the clone.
 * It also wipes any dependency that was already unpacked there.
 */
function undoLink() {
  const place = join(env.npm_config_global_prefix, "lib", "node_modules", "sereno");
  if (!isRoot(place) || !lstatSync(place).isSymbolicLink()) return;
  unlinkSync(place);
  mkdirSync(place);
}
