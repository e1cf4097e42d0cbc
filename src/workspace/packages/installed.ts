import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { table } from "../../base/lenient.ts";
import { strings } from "./data.ts";
import { MANIFEST } from "./manifest.ts";

/** Commands by name, each a file to run, and the folder that holds what they need. */
export interface Installed {
  folder: string;
  commands: Record<string, string>;
}

/** The folder appears whole or not at all, whoever else is making it and wherever this is killed. */
export async function createOnce(folder: string, fill: (draft: string) => Promise<void>): Promise<string> {
  if (existsSync(folder)) return folder;
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.draft-`);
  try {
    await fill(draft);
    await rename(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return folder;
}

export function readPackage(folder: string): Record<string, unknown> {
  return table(JSON.parse(readFileSync(join(folder, MANIFEST), "utf8")));
}

/** pnpm 12 and Bun keep the real program in a package for this platform, which their install script would link. */
export function installedAt(folder: string, command: string): Installed {
  const { bin, optionalDependencies, name } = readPackage(folder);
  const modules = join(folder, String(name).includes("/") ? "../.." : "..");
  const native = strings(optionalDependencies)
    .flatMap(([platform]) => [join(folder, "node_modules", platform), join(modules, platform)])
    .flatMap((dir) => [join(dir, command), join(dir, "bin", command)])
    .find((file) => existsSync(file));
  if (native) return { folder: native, commands: { [command]: native, ...(command === "bun" && { bunx: native }) } };
  const files = typeof bin === "string" ? [[command, bin]] : strings(bin).filter(([key]) => /^\w+$/.test(key));
  const commands = Object.fromEntries(files.map(([key = "", file = ""]) => [key, join(folder, file)]));
  return { folder, commands: Object.keys(commands).length > 0 ? commands : { [command]: findFile(folder, command) } };
}

/** A platform package that is itself on PATH names no `bin`. */
function findFile(folder: string, command: string): string {
  return readdirSync(folder).includes(command) ? join(folder, command) : join(folder, "bin", command);
}
