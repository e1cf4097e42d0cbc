import { existsSync, realpathSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { digest } from "../../base/digest.ts";
import { BadInput } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import { string } from "./data.ts";
import { fetchProgram } from "./fetch-program.ts";
import { createOnce, type Installed, installedAt, readPackage } from "./installed.ts";
import type { Layout } from "./layout.ts";
import { MANIFEST } from "./manifest.ts";
import type { Connection } from "./registries.ts";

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
