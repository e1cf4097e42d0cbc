import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { asProblem, BadInput } from "../base/problem.ts";
import { shellWord } from "../base/text.ts";
import { isWithin, realPath } from "./paths.ts";
import { type GroupOptions, type GroupResult, spawnGroup } from "./process.ts";
import { openRelay, type Relay } from "./relay.ts";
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
}

export interface SandboxResult extends GroupResult {
  /** The hosts that it asked for in vain. */
  refused: string[];
}

export interface Runner {
  /** Resolves once commands can run. */
  ready(): Promise<void>;
  run(argv: string[], policy: Policy, options: GroupOptions): Promise<SandboxResult>;
  close(): Promise<void>;
}

const IS_LINUX = process.platform === "linux";
/** People's files, and the sockets of services such as Docker, ssh-agent and the desktop's bus. */
const PRIVATE = IS_LINUX
  ? ["/home", "/root", "/run", "/var", "/tmp", "/mnt", "/media", "/srv"]
  : ["/Users", "/Volumes"];

/** Node hands a child a socket as its output, which `> /dev/stderr` cannot open. This makes it a pipe. */
const THROUGH_PIPE = `exec > >(trap '' TERM; exec cat) 2>&1; exec "$@"`;

function spawnPiped(argv: string[], options: GroupOptions): Promise<GroupResult> {
  const script = options.onStdout ? 'exec "$@"' : THROUGH_PIPE;
  return spawnGroup("bash", ["--norc", "-c", script, "sereno", ...argv], options);
}

/** For `sandbox: off`. */
export const unconfined: Runner = {
  ready: async () => {},
  run: async (argv, _policy, options) => ({ ...(await spawnPiped(argv, options)), refused: [] }),
  close: async () => {},
};

/** The folders that every sandbox hides. */
export function privateFolders(): string[] {
  return [...new Set([...PRIVATE, homedir(), tmpdir()].filter(existsSync).map(realPath))].filter(
    (path) => path !== "/",
  );
}

/** sandbox-runtime has one proxy in a process, which all sandboxes share. */
let shared: Promise<typeof SandboxManager> | undefined;
let stopping: Promise<unknown> | undefined;
const users = new Set<Sandbox>();

/** The operating system's sandbox. Commands with different policies may overlap. */
export class Sandbox implements Runner {
  async ready(): Promise<void> {
    await this.#manager();
  }

  async run(argv: string[], policy: Policy, options: GroupOptions): Promise<SandboxResult> {
    return runConfined(await this.#manager(), argv, policy, options);
  }

  async close(): Promise<void> {
    if (!users.delete(this) || users.size > 0) return;
    // One that failed to start has told its callers, and has nothing to stop.
    stopping = shared?.then(
      (manager) => manager.reset(),
      () => {},
    );
    shared = undefined;
    await stopping;
  }

  #manager(): Promise<typeof SandboxManager> {
    users.add(this);
    shared ??= startAndProbe();
    return shared;
  }
}

async function startAndProbe(): Promise<typeof SandboxManager> {
  await stopping;
  const { SandboxManager: manager } = await import("@anthropic-ai/sandbox-runtime");
  try {
    await manager.initialize({
      network: {
        allowedDomains: [],
        deniedDomains: [],
        // Tools such as tsx listen on Unix sockets. Linux can only allow all, so the host's are hidden instead.
        ...(IS_LINUX
          ? { allowAllUnixSockets: true }
          : { allowUnixSockets: [realPath(tmpdir())], allowLocalBinding: true }),
      },
      filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
      mandatoryDenySearchDepth: 1,
    });
    const policy = { hide: [], read: [], write: [], protect: [], hosts: [] };
    const probe = await runConfined(manager, ["true"], policy, { cwd: "/", env: { PATH: process.env.PATH } });
    if (probe.exitCode !== 0) throw new Error(probe.output.trim());
    return manager;
  } catch (error) {
    await manager.reset();
    const problem = asProblem(error);
    throw problem.code === "disk" ? problem : noSandbox(problem.message);
  }
}

function noSandbox(reason: string): BadInput {
  const linux = [
    "Install bubblewrap, socat and ripgrep (Debian and Ubuntu: sudo apt-get install bubblewrap socat ripgrep).",
    "On Ubuntu 24.04 and later, also allow user namespaces: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
  ];
  const remedies = [
    ...(IS_LINUX ? linux : ["Run sereno outside any other sandbox, with ripgrep installed (brew install ripgrep)."]),
    "Or let installs and checks run with your own access: --no-sandbox, or `sandbox: off` in sereno.yaml.",
  ];
  return new BadInput(`The sandbox cannot start, so nothing was run: ${reason}`, remedies.join("\n"), {
    code: "no-sandbox",
  });
}

async function runConfined(
  manager: typeof SandboxManager,
  argv: string[],
  policy: Policy,
  options: GroupOptions,
): Promise<SandboxResult> {
  // The proxy knows a command by this secret, and gives it that command's hosts alone.
  const commandId = randomBytes(18).toString("hex");
  const loopback = IS_LINUX ? loopbackPorts(policy.hosts) : new Map<number, string>();
  const relayDir = loopback.size > 0 ? await mkdtemp(join(realPath(tmpdir()), "r")) : undefined;
  const relays: Relay[] = [];
  try {
    manager.registerCommandNetworkLists(commandId, {
      allowedDomains: policy.hosts.filter((host) => !loopbackPorts([host]).size),
    });
    for (const [port, hostname] of loopback) relays.push(await openRelay(relayDir ?? "", hostname, port));
    const sockets = [manager.getLinuxHttpSocketPath() ?? [], ...relays.map((relay) => relay.socket)].flat();
    const filesystem = {
      denyRead: literally([...policy.hide, ...hostSockets(policy.hide)]),
      allowRead: literally([...policy.read, ...sockets]),
      allowWrite: literally(policy.write),
      denyWrite: literally(policy.protect),
    };
    // Set only inside: the shell that starts the sandbox must find no program or profile that a command wrote.
    const { PATH, HOME, TMPDIR, ...env } = options.env;
    const direct = "localhost,127.0.0.1,::1";
    const exports = Object.entries({ PATH, HOME, TMPDIR, NO_PROXY: direct, no_proxy: direct });
    const script = [
      ...relays.map((relay) => relay.script),
      ...exports.flatMap(([name, value]) => (value ? [`export ${name}=${shellWord(value)}`] : [])),
      `exec -- ${argv.map(shellWord).join(" ")}`,
    ].join("\n");
    const wrapped = await manager.wrapWithSandbox(script, undefined, { filesystem }, undefined, { commandId });
    const result = await spawnPiped(["bash", "--norc", "-c", wrapped], {
      ...options,
      env: { ...env, PATH: process.env.PATH },
    }).finally(() => manager.cleanupAfterCommand());
    const violations = manager.getSandboxViolationStore().getViolationsForCommand(commandId);
    const refused = violations.flatMap(
      ({ line }) => /^deny network-outbound (\S+?)(?::443|:80)? /.exec(line)?.[1] ?? [],
    );
    return { ...result, refused: [...new Set(refused)] };
  } finally {
    manager.unregisterCommandNetworkLists(commandId);
    for (const relay of relays) relay.close();
    if (relayDir) await rm(relayDir, { recursive: true, force: true });
  }
}

/** A plain string would be read as a glob, and a folder's name may hold brackets. */
function literally(paths: string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].map((path) => ({ path, literal: true }));
}

function loopbackPorts(hosts: string[]): Map<number, string> {
  const addresses = hosts.map((host) => /^(.+):(\d+)$/.exec(host) ?? []);
  return new Map(
    addresses.flatMap(([, name = "", port]) => (isLoopback(name) ? [[Number(port), name.replace(/[[\]]/g, "")]] : [])),
  );
}

/** The host's Unix sockets that lie outside the hidden folders. */
function hostSockets(hidden: string[]): string[] {
  if (!IS_LINUX) return [];
  const paths = new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<=\d )\/.*$/gm));
  const isExposed = (path: string): boolean => !["/dev", ...hidden].some((folder) => isWithin(folder, path));
  return [...paths]
    .filter((path) => isExposed(path) && existsSync(path))
    .map(realPath)
    .filter(isExposed);
}
