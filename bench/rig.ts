// The made-up registry, a project on it, and the peers, each with the settings that keep it on loopback.
import { existsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { makeProject, pickDependencies } from "../test/stand-ins/project.mjs";
import { startRegistry } from "../test/stand-ins/registry.mjs";
import { type World, write } from "../test/support/world.ts";
import type { Command } from "./measure.ts";
import { inWorld } from "./world.ts";

const LATENCY_MS = 30;
export const PEERS = ["npm-check-updates@22", "taze@21"];

export interface Rig extends World {
  url: string;
  project: string;
  /** Holds everything that the peers cache. */
  caches: string;
  /** A command in the project's folder. */
  peer(...argv: string[]): Command;
}

/** Installs packages outside the project, once, and gives the folder of their commands. */
export async function install(packages: string[]): Promise<string> {
  const folder = join(tmpdir(), `sereno-bench-${process.getuid?.()}`, packages.join("+"));
  if (!existsSync(join(folder, "installed"))) {
    write(join(folder, "package.json"), "{}");
    await execa("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...packages], { cwd: folder });
    writeFileSync(join(folder, "installed"), "");
  }
  return join(folder, "node_modules", ".bin");
}

export async function onRig<T>(
  { catalogue, deps, outdated }: { catalogue: object; deps: number; outdated?: number },
  work: (rig: Rig) => Promise<T>,
): Promise<T> {
  const [bin, registry] = await Promise.all([
    install(PEERS),
    startRegistry({ catalogue, latency: LATENCY_MS, prebuild: true }),
  ]);
  const { url } = registry;
  return inWorld({}, async (world) => {
    const [project, caches] = [join(world.root, "project"), join(world.root, "caches")];
    await makeProject({ dir: project, registry: url, ...(await pickDependencies({ registry: url, deps, outdated })) });
    world.env.npm_config_registry = url;
    write(join(caches, ".keep"), "");
    const env = {
      ...world.env,
      PATH: `${bin}:${world.env.PATH}`,
      TMPDIR: caches,
      npm_config_cache: join(caches, "npm"),
      npm_config_update_notifier: "false",
      NO_UPDATE_NOTIFIER: "1",
    };
    return work({ ...world, url, project, caches, peer: (...argv) => ({ argv, cwd: project, env }) });
  }).finally(() => registry.close());
}
