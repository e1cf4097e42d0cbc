import { readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../../base/digest.ts";
import { table } from "../../base/lenient.ts";
import { BadInput } from "../../base/problem.ts";
import { scrub } from "../../base/scrub.ts";
import { slug } from "../../base/text.ts";
import { string } from "./data.ts";
import { homeEnv, homeFiles } from "./download.ts";
import { createOnce, type Installed, installedAt } from "./installed.ts";
import type { Layout } from "./layout.ts";
import type { Program } from "./manager.ts";
import { MANIFEST } from "./manifest.ts";
import { blameRegistry } from "./outage.ts";
import type { Connection } from "./registries.ts";

/** Installs the package manager from the project's registry, once for all runs. */
export async function fetchProgram(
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
