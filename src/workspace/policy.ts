import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname } from "node:path";
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { BadInput } from "../base/problem.ts";
import { isWithin, realPath } from "./paths.ts";
import { isLoopback } from "./remote.ts";

/** What one command may touch. All that is not hidden can be read, and nothing else written or reached. */
export interface Policy {
  hide: string[];
  /** Opened for reading inside what is hidden. */
  read: string[];
  write: string[];
  /** Kept read-only inside what is writable. */
  protect: string[];
  /** `name` or `name:port`. A loopback one is reached at that same address. */
  hosts: string[];
  /** The user's upstream proxy, and the hosts that are reached without it. */
  proxy?: { url: string; except: string[] } | undefined;
}

export const IS_LINUX = process.platform === "linux";

/** People's files, and the sockets of services such as Docker, ssh-agent and the desktop's bus. */
const PRIVATE = IS_LINUX
  ? ["/home", "/root", "/run", "/var", "/tmp", "/mnt", "/media", "/srv"]
  : ["/Users", "/Volumes", "/tmp"];
/** sandbox-runtime opens these for writing unasked. */
const OPEN_BY_DEFAULT = ["/tmp/claude", "/private/tmp/claude"];

/** The folders that every sandbox hides. */
export function privateFolders(): string[] {
  const folders = [...PRIVATE, homedir(), tmpdir()].filter(existsSync).map(realPath);
  return [...new Set(folders)].filter((path) => path !== "/");
}

/** `sockets` are the sandbox's own ways out, which lie in hidden folders. */
export function fileRules(policy: Policy, sockets: string[]): SandboxRuntimeConfig["filesystem"] {
  const unasked = OPEN_BY_DEFAULT.filter(
    (path) => existsSync(path) && !policy.write.some((own) => isWithin(path, own)),
  );
  return {
    denyRead: literally([...policy.hide, ...unasked]),
    allowRead: literally([...policy.read, ...sockets]),
    allowWrite: literally(policy.write),
    denyWrite: literally([...policy.protect, ...unasked]),
  };
}

/** Parts the hosts into loopback ports, each with its address, and the names that go through the proxy. */
export function splitHosts(hosts: string[]): { ports: Map<number, string>; names: string[] } {
  const ports = new Map<number, string>();
  const names: string[] = [];
  for (const host of hosts) {
    const [, name = host, port = "80"] = /^(.+):(\d+)$/.exec(host) ?? [];
    if (isLoopback(name)) ports.set(Number(port), name.replace(/[[\]]/g, ""));
    else if (/^\[|^(\*\.)?[\w-]+(\.[\w-]+)+$/.test(name)) names.push(host);
    else
      throw new BadInput(
        `The sandbox cannot allow the host "${host}".`,
        "Name it by its full domain name or its IP address.",
      );
  }
  return { ports, names };
}

/** A plain string would be read as a glob, and a folder's name may hold brackets. */
function literally(paths: string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].map((path) => ({ path, literal: true }));
}

/** The host's Unix sockets that lie outside the hidden folders. */
export function hostSockets(hidden: string[]): string[] {
  if (!IS_LINUX) return [];
  const paths = new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<=\d )\/.*$/gm));
  const isExposed = (path: string): boolean => !["/dev", ...hidden].some((folder) => isWithin(folder, path));
  return [...paths]
    .filter((path) => isExposed(path) && existsSync(path))
    .map(realPath)
    .filter((path) => isExposed(path) && canEnter(dirname(path)));
}

/** Root loses its powers in the sandbox, which then can neither reach nor cover a socket in another user's folder. */
function canEnter(folder: string): boolean {
  if (process.getuid?.() !== 0 || folder === "/") return true;
  const { uid, gid, mode = 0 } = statSync(folder, { throwIfNoEntry: false }) ?? {};
  const search = uid === 0 ? 0o100 : process.getgroups?.().includes(gid ?? -1) ? 0o010 : 0o001;
  return (mode & search) !== 0 && canEnter(dirname(folder));
}
