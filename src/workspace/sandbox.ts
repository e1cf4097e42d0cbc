import { tmpdir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import type { SandboxManager, SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { asProblem, BadInput } from "../base/problem.ts";
import { runConfined, type SandboxResult, spawnPiped, twice } from "./confined.ts";
import { runnerPath, toolchainPaths } from "./environment.ts";
import { realPath } from "./paths.ts";
import { IS_LINUX, type Policy, privateFolders } from "./policy.ts";
import type { GroupOptions } from "./process.ts";

export type { SandboxResult };

export interface Runner {
  /** Resolves once commands can run. */
  ready(): Promise<void>;
  run(argv: string[], policy: Policy, options: GroupOptions): Promise<SandboxResult>;
  close(): Promise<void>;
}

/** For `sandbox: off`. */
export const unconfined: Runner = {
  ready: async () => {},
  async run(argv, { proxy }, options) {
    const route = proxy && { http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: proxy.except.join(",") };
    const both = Object.entries(route ?? {}).flatMap(([name, value]) => [
      [name, value],
      [name.toUpperCase(), value],
    ]);
    return {
      ...(await spawnPiped(argv, { ...options, env: { ...options.env, ...Object.fromEntries(both) } })),
      refused: [],
    };
  },
  close: async () => {},
};

/** sandbox-runtime has one proxy in a process, which all sandboxes share. */
let shared: Promise<typeof SandboxManager> | undefined;
let stopping: Promise<unknown> | undefined;
let upstream: Policy["proxy"];
const users = new Set<Sandbox>();
const running = new Set<Promise<unknown>>();

/** The operating system's sandbox. Commands with different policies may overlap. */
export class Sandbox implements Runner {
  async ready(): Promise<void> {
    await this.#manager();
  }

  run(argv: string[], policy: Policy, options: GroupOptions): Promise<SandboxResult> {
    // The proxy learns of an upstream one only as it starts.
    if (policy.proxy && !isDeepStrictEqual(policy.proxy, upstream)) {
      stopWhenIdle();
      upstream = policy.proxy;
    }
    const result = this.#manager().then((manager) => runConfined(manager, argv, policy, options));
    running.add(result);
    return result.finally(() => running.delete(result));
  }

  async close(): Promise<void> {
    if (!users.delete(this) || users.size > 0) return;
    stopWhenIdle();
    upstream = undefined;
    await stopping;
  }

  #manager(): Promise<typeof SandboxManager> {
    users.add(this);
    const [proxy, previous] = [upstream, stopping];
    shared ??= twice(() => startAndProbe(proxy, previous));
    return shared;
  }
}

function stopWhenIdle(): void {
  // One that failed to start has told its callers, and has nothing to stop.
  stopping = Promise.allSettled([shared, stopping, ...running]).then(async ([started]) => {
    if (started.status === "fulfilled") await started.value?.reset();
  });
  shared = undefined;
}

async function startAndProbe(proxy: Policy["proxy"], previous: unknown): Promise<typeof SandboxManager> {
  await previous;
  const { SandboxManager: manager } = await import("@anthropic-ai/sandbox-runtime");
  try {
    await manager.initialize(sharedConfig(proxy));
    const hide = privateFolders();
    const policy = { hide, read: toolchainPaths(runnerPath([]), hide), write: [], protect: [], hosts: [] };
    const probe = await runConfined(manager, ["true"], policy, { cwd: "/", env: {} });
    if (probe.exitCode !== 0) throw new Error(probe.output.trim());
    return manager;
  } catch (error) {
    await manager.reset();
    const problem = asProblem(error);
    throw problem.code === "disk" ? problem : noSandbox(problem.message);
  }
}

function sharedConfig(proxy: Policy["proxy"]): SandboxRuntimeConfig {
  // Tools such as tsx listen on Unix sockets. Linux can only allow all, so the host's are hidden instead.
  const local = IS_LINUX
    ? { allowAllUnixSockets: true }
    : { allowUnixSockets: [realPath(tmpdir())], allowLocalBinding: true };
  const parent = proxy && { parentProxy: { http: proxy.url, https: proxy.url, noProxy: proxy.except.join(",") } };
  return {
    network: { allowedDomains: [], deniedDomains: [], ...local, ...parent },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    // Before each command it searches this process's own folder, which no command can write.
    mandatoryDenySearchDepth: 1,
  };
}

function noSandbox(reason: string): BadInput {
  const linux = [
    "Install bubblewrap, socat and ripgrep (Debian and Ubuntu: sudo apt-get install bubblewrap socat ripgrep).",
    "On Ubuntu 24.04 and later, also allow user namespaces: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
  ];
  const remedies = [
    ...(IS_LINUX ? linux : ["Run sereno on macOS or Linux, outside any other sandbox."]),
    "Or let installs and checks run with your own access: --no-sandbox, or `sandbox: off` in sereno.yaml.",
  ];
  return new BadInput(`The sandbox cannot start, so nothing was run: ${reason}`, remedies.join("\n"), {
    code: "no-sandbox",
  });
}
