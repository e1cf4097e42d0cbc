import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { shellWord } from "../base/text.ts";
import { PROXIES, runnerPath } from "./environment.ts";
import { realPath } from "./paths.ts";
import { fileRules, hostSockets, IS_LINUX, type Policy, splitHosts } from "./policy.ts";
import { type GroupOptions, type GroupResult, LIFELINE, spawnGroup } from "./process.ts";
import { openRelay, type Relay } from "./relay.ts";

export interface SandboxResult extends GroupResult {
  /** The hosts that it asked for in vain. */
  refused: string[];
}

const DIRECT = "localhost,127.0.0.1,::1";
/** The shell that starts the sandbox is outside it, so PATH, BASH_ENV and the like pass through it under other names. */
const CARRIED = "SERENO_CARRIED_";
const UNPACK = `for v in "\${!${CARRIED}@}"; do export "\${v#${CARRIED}}=\${!v}"; unset "$v"; done`;

/**
 * Node hands a child a socket as its output, which `> /dev/stderr` cannot open. This makes it a pipe.
 * `cat` is born deaf to the signal that ends the group, so that even the quickest command loses no output.
 */
const THROUGH_PIPE = `trap '' TERM; exec > >(exec cat) 2>&1; trap - TERM; exec "$@"`;

export function spawnPiped(argv: string[], options: GroupOptions): Promise<GroupResult> {
  const script = options.onStdout ? 'exec "$@"' : THROUGH_PIPE;
  return spawnGroup("bash", ["--norc", "-c", script, "sereno", ...argv], options);
}

/** Covers the host's sockets, and starts again if one of them went away before the sandbox could be built. */
export async function runConfined(
  manager: typeof SandboxManager,
  argv: string[],
  policy: Policy,
  options: GroupOptions,
): Promise<SandboxResult> {
  const sockets = hostSockets(policy.hide);
  const result = await runOnce(manager, argv, { ...policy, hide: [...policy.hide, ...sockets] }, options);
  const blamed =
    result.exitCode === 1 &&
    result.output.startsWith("bwrap: ") &&
    sockets.find((path) => result.output.includes(`${path}:`));
  return blamed && !existsSync(blamed) ? runConfined(manager, argv, policy, options) : result;
}

async function runOnce(
  manager: typeof SandboxManager,
  argv: string[],
  policy: Policy,
  options: GroupOptions,
): Promise<SandboxResult> {
  // The proxy knows a command by this secret, and gives it that command's hosts alone.
  const commandId = randomBytes(18).toString("hex");
  const { ports, names } = splitHosts(policy.hosts);
  // macOS shares the host's loopback, and needs no relay.
  const relayDir = IS_LINUX && ports.size > 0 ? await mkdtemp(join(realPath(tmpdir()), "r")) : undefined;
  const relays: Relay[] = [];
  try {
    manager.registerCommandNetworkLists(commandId, { allowedDomains: names });
    if (relayDir) for (const [port, hostname] of ports) relays.push(await openRelay(relayDir, hostname, port));
    const sockets = [manager.getLinuxHttpSocketPath() ?? [], ...relays.map((relay) => relay.socket)].flat();
    // bubblewrap leaves our group before it arranges to die with its parent, and a kill can fall in between.
    const script = [
      LIFELINE,
      ...relays.map((relay) => relay.script),
      UNPACK,
      `exec -- ${argv.map(shellWord).join(" ")}`,
    ];
    const filesystem = fileRules(policy, sockets);
    const wrapped = await twice(() =>
      manager.wrapWithSandbox(script.join("\n"), undefined, { filesystem }, undefined, { commandId }),
    );
    const inside = Object.entries(options.env).filter(([name]) => !PROXIES.test(name));
    const carried = [...inside, ["NO_PROXY", DIRECT], ["no_proxy", DIRECT]].map(([name, value]) => [
      CARRIED + name,
      value,
    ]);
    const env = { ...Object.fromEntries(carried), PATH: runnerPath([]).join(":") };
    const result = await spawnPiped(["bash", "--norc", "-c", wrapped], { ...options, env, lifeline: true }).finally(
      () => manager.cleanupAfterCommand(),
    );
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

/** sandbox-runtime gives its own steps a second each, which a machine that is busy or just waking can miss. */
export function twice<T>(attempt: () => Promise<T>): Promise<T> {
  return attempt().catch(attempt);
}
