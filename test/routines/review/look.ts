// The routine's `select` on files in memory, against a real registry stand-in.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import review from "../../../routines/review/index.ts";
import { startRegistry } from "../../stand-ins/registry.ts";
import { lock } from "./world.ts";

export async function serve(catalogue, settings = {}) {
  const registry = await startRegistry({ catalogue, ...settings });
  onTestFinished(() => registry.close());
  return registry;
}

/** A manifest and a flat npm lockfile. */
export function filesOf(has, catalogue, npmrc) {
  const packages = lock(has, catalogue).locked.map(({ name, version }) => [
    `node_modules/${name}`,
    { version, dependencies: catalogue[name].versions[version].dependencies },
  ]);
  const root = { dependencies: has };
  return {
    ".npmrc": npmrc,
    "package.json": JSON.stringify(root),
    "package-lock.json": JSON.stringify({
      lockfileVersion: 3,
      packages: { "": root, ...Object.fromEntries(packages) },
    }),
  };
}

/** A home with none of the machine's npm settings. Returns a function that runs `select` in it. */
export function selector() {
  const home = mkdtempSync(join(tmpdir(), "sereno-review-"));
  for (const name of Object.keys(process.env)) if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("npm_config_globalconfig", "/dev/null");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const select = (files, { options = {}, history = [], ...rest } = {}) => {
    const snapshot = {
      commit: "0".repeat(40),
      list: async () => Object.keys(files),
      read: async (path) => (files[path] === undefined ? undefined : Buffer.from(files[path])),
    };
    const look = {
      repo: { name: "notes", source: join(home, "notes") },
      snapshot,
      now: new Date(Date.now() + 1),
      cacheDir: join(home, "cache"),
      history: () => history,
      progress() {},
      ...rest,
    };
    return review.select(look, review.options.parse(options));
  };
  return Object.assign(select, { home });
}
