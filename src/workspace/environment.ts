import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { isWithin, realPath } from "./paths.ts";

const PLAIN = /^(LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME)$/;
const CERTIFICATES =
  /^(NODE_EXTRA_CA_CERTS|(NIX_)?SSL_CERT_(FILE|DIR)|(CURL|REQUESTS|AWS)_CA_BUNDLE|PIP_CERT|DENO_CERT|(GIT_SSL|CARGO_HTTP)_CAINFO)$/;
const TOOLCHAINS = /^(JAVA_HOME|GOROOT|DOTNET_ROOT|RUSTUP_HOME|DEVELOPER_DIR|SDKROOT)$/;
export const PROXIES = /^(https?|all|no)_proxy$/i;
/** What a `bin` or `shims` folder needs beside it. Not its whole parent: ~/.cargo and ~/.local hold credentials. */
const INSTALL_PARTS = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "versions", "installs", "plugins"];

function inherited(...patterns: RegExp[]): Record<string, string> {
  // rustup would look for its toolchains in the private home.
  const rustup = join(homedir(), ".rustup");
  const env = Object.entries({ ...(existsSync(rustup) && { RUSTUP_HOME: rustup }), ...process.env });
  return Object.fromEntries(env.filter(([name, value]) => value && patterns.some((pattern) => pattern.test(name))));
}

/** All that a command gets of the runner's environment. In the sandbox, its own proxy replaces the user's. */
export function allowedEnv(): Record<string, string> {
  return inherited(PLAIN, CERTIFICATES, TOOLCHAINS, PROXIES);
}

/** The runner's PATH without the folders in `without`, and with the runner's own Node as its `node`. */
export function runnerPath(without: string[]): string[] {
  const folders = (process.env.PATH ?? "/usr/bin:/bin")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && existsSync(folder))
    .map(realPath)
    .filter((folder) => !without.some((hidden) => isWithin(hidden, folder)));
  const node = folders.map((folder) => join(folder, "node")).find(existsSync);
  const isOurs = node !== undefined && realPath(node) === realPath(process.execPath);
  return [...new Set([...(isOurs ? [] : [dirname(process.execPath)]), ...folders])];
}

/** What must be opened inside the `hidden` folders for the programs on `path` to run. */
export function toolchainPaths(path: string[], hidden: string[]): string[] {
  const isHidden = (place: string): boolean => hidden.some((folder) => isWithin(folder, place));
  const folders = path.filter(existsSync).map(realPath).filter(isHidden);
  const linked = folders.flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map((entry) => realPath(join(folder, entry.name))),
  );
  const programs = [...linked, realPath(process.execPath)];
  const places = [
    ...folders.flatMap((folder) => [folder, ...installOf(folder)]),
    ...programs.flatMap((program) => [program, ...installOf(dirname(program))]),
    ...Object.values(inherited(CERTIFICATES, TOOLCHAINS)).filter(isAbsolute).map(realPath),
  ];
  const wanted = [...new Set(places)].filter(
    (place) => existsSync(place) && isHidden(place) && !hidden.some((folder) => isWithin(place, folder)),
  );
  return wanted.filter((place) => !wanted.some((other) => other !== place && isWithin(other, place)));
}

function installOf(folder: string): string[] {
  const modules = /^.*?\/node_modules(?=\/|$)/.exec(folder);
  if (modules) return [modules[0]];
  const parent = dirname(folder);
  if (!["bin", "shims"].includes(basename(folder)) || parent === realPath(homedir())) return [];
  // Go keeps its standard library beside its binary.
  return existsSync(join(parent, "pkg", "tool")) ? [parent] : INSTALL_PARTS.map((part) => join(parent, part));
}
