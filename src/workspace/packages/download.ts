import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "ini";
import { table } from "../../base/lenient.ts";
import type { ExecResult, Tree } from "../types.ts";
import { string } from "./data.ts";
import { type Layout, readText } from "./layout.ts";
import type { Command } from "./manager.ts";
import { NPMRC, parseNpmrc } from "./npmrc.ts";
import { blameRegistry } from "./outage.ts";
import { type Connection, routes } from "./registries.ts";
import { remove, Scratch } from "./scratch.ts";
import { isConnectionKey } from "./settings.ts";

/** A download's home, in the worktree for as long as it runs. It names the tokens' variables and holds no secret. */
export const HOME = ".sereno-download";
export const CA_FILE = "ca.pem";
/** What a manager writes here counts as its output. */
export const LOGS = `${HOME}/logs`;

/** Settings from outside the commit that change what is installed. */
const CARRIED = [
  "legacy-peer-deps",
  "strict-peer-deps",
  "install-links",
  "install-strategy",
  "replace-registry-host",
  "auto-install-peers",
  "strict-peer-dependencies",
  "node-linker",
  "shamefully-hoist",
  "strict-ssl",
];

/** With a lockfile, only a move looks versions up, and it brings its own limit. */
const AGE_LIMITS = ["min-release-age", "before"];

/** Runs the package manager with the registries' tokens in its environment. `command` must run no package's code. */
export async function download(
  tree: Tree,
  layout: Layout,
  connection: Connection,
  { argv, env, anonymous }: Command,
  options: { allowFailure?: boolean } = {},
): Promise<ExecResult> {
  const { hosts: registryHosts, ...route } = routes(connection);
  const { sandbox } = layout.repo;
  const hosts = [...registryHosts, ...(await connection.lockedHosts()), ...(sandbox === "off" ? [] : sandbox.hosts)];
  const logins = connection.logins.filter(({ address }) => !anonymous && hosts.includes(address.split("/")[2] ?? ""));
  const narrowed = { ...connection, logins };
  const home = join(tree.path, layout.at(HOME));
  const text = (file: string): Promise<string | undefined> => readText(tree, layout.at(file));
  const own = await text(NPMRC);
  const files = {
    ...(own && { [NPMRC]: withoutConnection(own, layout.lockfile ? AGE_LIMITS : []) }),
    ...(await layout.manager.downloadFiles?.({ ...layout, text }, narrowed)),
    ...Object.fromEntries(Object.entries(homeFiles(narrowed, home)).map(([file, text]) => [`${HOME}/${file}`, text])),
  };
  const scratch = new Scratch(tree, layout);
  try {
    await remove(tree, layout, HOME);
    for (const [file, text] of Object.entries(files)) await scratch.write(file, text);
    const result = await tree.spawn(argv, { ...options, ...route, hosts, env: { ...homeEnv(narrowed, home), ...env } });
    if (result.exitCode !== 0) blameRegistry(result.output);
    const logs = await readdir(join(tree.path, layout.at(LOGS))).catch(() => []);
    const logged = await Promise.all(logs.map((file) => text(`${LOGS}/${file}`)));
    return { ...result, output: [result.output, ...logged].join("\n") };
  } catch (error) {
    blameRegistry(string(table(error).output) ?? "");
    throw error;
  } finally {
    await scratch.restore();
    await remove(tree, layout, HOME);
  }
}

export function homeFiles({ registries, logins, other }: Connection, home: string): Record<string, string> {
  const ca = [...registries.values()].find((registry) => registry.ca)?.ca;
  const settings = [
    ...[...registries].map(([scope, { url }]) => [scope ? `${scope}:registry` : "registry", url]),
    ...logins.map(({ address, scheme, variable }) => [
      `${address}:${scheme === "Bearer" ? "_authToken" : "_auth"}`,
      `\${${variable}}`,
    ]),
    ...Object.entries(other).filter(([key]) => CARRIED.includes(key)),
    ...(ca ? [["cafile", join(home, CA_FILE)]] : []),
  ];
  return { [NPMRC]: stringify(Object.fromEntries(settings)), ...(ca && { [CA_FILE]: ca.join("\n") }) };
}

export function homeEnv({ logins }: Connection, home: string): Record<string, string> {
  return {
    HOME: home,
    XDG_CONFIG_HOME: home,
    npm_config_userconfig: join(home, NPMRC),
    ...Object.fromEntries(logins.map(({ variable, secret }) => [variable, secret])),
  };
}

/** The project's own file would outrank the resolved settings, with variables that are not set and a proxy out of reach. */
function withoutConnection(text: string, alsoDropped: string[]): string {
  const isDropped = (key: string): boolean => isConnectionKey(key) || alsoDropped.includes(key);
  const lines = text.split(/\r?\n/);
  return lines.filter((line) => !Object.keys(parseNpmrc(line)).some(isDropped)).join("\n");
}
