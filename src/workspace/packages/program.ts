import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { digest } from "../../base/digest.ts";
import { BadInput } from "../../base/problem.ts";
import { scrub } from "../../base/scrub.ts";
import { shellWord, slug } from "../../base/text.ts";
import { string, strings, table } from "./data.ts";
import { homeEnv, homeFiles } from "./download.ts";
import type { Layout } from "./layout.ts";
import type { Program } from "./manager.ts";
import { MANIFEST } from "./manifest.ts";
import { blameRegistry } from "./outage.ts";
import type { Connection } from "./registries.ts";

/** Commands by name, each a file to run, and the folder that holds what they need. */
interface Installed {
  folder: string;
  commands: Record<string, string>;
}

/** The package manager at the version that the repository names, or else one that fits its lockfile. */
export async function findProgram(
  layout: Layout,
  connection: Connection,
  toolsDir: string,
): Promise<{ path: string[]; read: string[] }> {
  const program = await layout.manager.program(layout);
  if (!program) return { path: [], read: [] };
  const { command } = layout.manager;
  const [range = program.fits, hash] = layout.version?.split("+") ?? [];
  if (!program.file && !validRange(range)) {
    throw new BadInput(
      `${layout.at(MANIFEST)}: the version of ${command} must be a number or a range.`,
      `Write it as in "packageManager": "${command}@1.2.3".`,
    );
  }
  const { folder, commands } = program.file
    ? await copyFromRepository(layout, program.file, toolsDir)
    : ((await onPath(command, range)) ?? (await fetchProgram(program, range, hash, layout, connection, toolsDir)));
  const bin = await createOnce(join(toolsDir, `bin-${digest(commands).slice(0, 16)}`), async (draft) => {
    for (const [name, file] of Object.entries(commands)) {
      const runner = /\.[cm]?js$/.test(file) ? "node " : "";
      const line = `exec ${runner}${shellWord(file)}${name === "bunx" ? " x" : ""} "$@"`;
      await writeFile(join(draft, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
    }
  });
  return { path: [bin], read: [folder] };
}

/** The folder appears whole or not at all, whoever else is making it and wherever this is killed. */
async function createOnce(folder: string, fill: (draft: string) => Promise<void>): Promise<string> {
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

async function copyFromRepository(layout: Layout, file: string, toolsDir: string): Promise<Installed> {
  const { command } = layout.manager;
  const text = await layout.text(file);
  if (text === undefined) {
    throw new BadInput(`${layout.at(file)} is named as the ${command} to use, but is not committed.`, "Commit it.");
  }
  const folder = await createOnce(join(toolsDir, `${command}-${digest(text).slice(0, 16)}`), (draft) =>
    writeFile(join(draft, "cli.cjs"), text),
  );
  return { folder, commands: { [command]: join(folder, "cli.cjs") } };
}

async function onPath(command: string, range: string): Promise<Installed | undefined> {
  const links = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, command));
  for (const file of new Set(
    links.filter((link) => isAbsolute(link) && existsSync(link)).map((l) => realpathSync(l)),
  )) {
    const folder = [dirname(file), dirname(dirname(file))].find((dir) => existsSync(join(dir, MANIFEST)));
    if (folder) {
      const { name, version } = readPackage(folder);
      // Corepack's stub would try to download in the sandbox.
      if (name !== "corepack" && satisfies(string(version) ?? "", range)) return installedAt(folder, command);
    } else if (satisfies(await reportedVersion(file), range)) {
      return { folder: file, commands: { [command]: file, ...(command === "bun" && { bunx: file }) } };
    }
  }
  return undefined;
}

/** With no environment, a version manager's stub fails here as it would in the sandbox. */
async function reportedVersion(file: string): Promise<string> {
  const { execa } = await import("execa");
  const env = { PATH: dirname(process.execPath), HOME: "/nonexistent" };
  const options = { cwd: tmpdir(), env, extendEnv: false, reject: false, timeout: 10_000 };
  return (await execa(file, ["--version"], options)).stdout ?? "";
}

function readPackage(folder: string): Record<string, unknown> {
  return table(JSON.parse(readFileSync(join(folder, MANIFEST), "utf8")));
}

/** pnpm 12 and Bun keep the real program in a package for this platform, which their install script would link. */
function installedAt(folder: string, command: string): Installed {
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

async function fetchProgram(
  { package: name }: Program,
  range: string,
  hash: string | undefined,
  layout: Layout,
  connection: Connection,
  toolsDir: string,
): Promise<Installed> {
  const wanted = `${name}@${range}`;
  const { url, proxy } = connection.registryFor(name);
  // One repository's registry must not supply another's package manager.
  const id = digest([wanted, hash, [...connection.registries].map(([scope, { url }]) => [scope, url]), proxy]);
  const root = await createOnce(join(toolsDir, `${slug(wanted)}-${id.slice(0, 16)}`), async (draft) => {
    const { execa } = await import("execa");
    const home = join(draft, "home");
    await mkdir(home);
    for (const [file, text] of Object.entries(homeFiles(connection, home))) await writeFile(join(home, file), text);
    await writeFile(join(draft, MANIFEST), "{}");
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--fetch-retries=0"];
    const env = { PATH: process.env.PATH, HTTPS_PROXY: proxy, ...homeEnv(connection, home) };
    const options = { cwd: draft, env, extendEnv: false, reject: false, all: true } as const;
    const { failed, all = "" } = await execa("npm", ["install", wanted, `--prefix=${draft}`, ...flags], options);
    await rm(home, { recursive: true });
    if (failed) {
      blameRegistry(scrub(all));
      throw new BadInput(
        `${layout.at(MANIFEST)} needs ${wanted}, which is not on PATH and could not be had from ${url}.\n${scrub(all).split("\n").slice(0, 2).join("\n")}`,
        "Install that version, or correct packageManager.",
      );
    }
    verify(draft, name, hash, layout);
  });
  return installedAt(join(root, "node_modules", name), layout.manager.command);
}

/** Corepack's hash is that of the tarball, except for Yarn Berry. */
function verify(draft: string, name: string, hash: string | undefined, layout: Layout): void {
  if (!hash?.startsWith("sha512.") || name === "@yarnpkg/cli-dist") return;
  const { packages } = table(JSON.parse(readFileSync(join(draft, "package-lock.json"), "utf8")));
  const integrity = string(table(table(packages)[`node_modules/${name}`]).integrity);
  const expected = `sha512-${Buffer.from(hash.slice("sha512.".length), "hex").toString("base64")}`;
  if (!integrity?.startsWith("sha512-") || integrity === expected) return;
  throw new BadInput(
    `${layout.at(MANIFEST)}: the registry's ${name} does not have the hash in packageManager.`,
    "Check the registry, or correct the hash.",
  );
}
