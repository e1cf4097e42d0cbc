import { existsSync } from "node:fs";
import { mkdir, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { BadInput } from "../base/problem.ts";
import { allowedEnv } from "./environment.ts";
import { confine, realPath, removeFolder } from "./paths.ts";
import type { Policy } from "./policy.ts";
import type { GroupOptions } from "./process.ts";
import type { Runner, SandboxResult } from "./sandbox.ts";
import type { Tools } from "./tools.ts";
import type { SpawnOptions, WorkspaceOptions } from "./types.ts";
import type { Worktree } from "./worktree.ts";

export interface RunOptions
  extends Pick<SpawnOptions, "env" | "hosts" | "proxy" | "noProxy" | "read">,
    Pick<GroupOptions, "log" | "input" | "signal" | "onStdout" | "onStderr"> {
  /** Folders it may write besides the usual ones. */
  write?: string[];
}

/** Runs commands in one worktree, with the environment and the policy that the repository's settings give. */
export class Shell {
  readonly worktree: Worktree;
  readonly tools: () => Promise<Tools>;
  readonly #options: WorkspaceOptions;
  readonly #runner: Runner;
  #scratch: Promise<string> | undefined;

  constructor(options: WorkspaceOptions, runner: Runner, worktree: Worktree, tools: () => Promise<Tools>) {
    this.worktree = worktree;
    this.tools = tools;
    this.#options = options;
    this.#runner = runner;
  }

  /** The hosts that the owner has allowed. */
  get hosts(): string[] {
    const { sandbox } = this.#options.repo;
    return sandbox === "off" ? [] : [...sandbox.hosts, ...sandbox.ports.map((port) => `localhost:${port}`)];
  }

  async run(argv: string[], options: RunOptions): Promise<SandboxResult> {
    const { env, hosts = this.hosts, proxy, noProxy = [], read = [], write = [], ...streams } = options;
    const { repo, clone, cacheDir } = this.#options;
    const { worktree } = this;
    this.#scratch ??= makeScratch(cacheDir);
    const [tools, scratch] = await Promise.all([this.tools(), this.#scratch]);
    const cwd = confine(worktree.path, repo.folder ?? ".");
    if (!existsSync(cwd)) {
      throw new BadInput(`${repo.name} has no folder "${repo.folder}".`, "Correct `folder:` in sereno.yaml.");
    }
    const policy: Policy = {
      hide: tools.hide,
      read: [...tools.read, ...[clone.gitDir, worktree.gitDir, ...read].map(realPath)],
      write: [worktree.path, scratch, cacheDir, ...write].map(realPath),
      protect: [join(worktree.path, ".git")],
      hosts,
      proxy: proxy ? { url: proxy, except: noProxy } : undefined,
    };
    const ours = {
      PATH: tools.path.join(delimiter),
      HOME: join(scratch, "home"),
      TMPDIR: scratch,
      XDG_CACHE_HOME: join(realPath(cacheDir), "xdg"),
      CI: "true",
      // It would install hooks in the clone, which is read-only here.
      HUSKY: "0",
    };
    const whole = { ...allowedEnv(), ...ours, ...tools.toolchain.env, ...repo.env, ...env };
    return this.#runner.run(argv, policy, { ...streams, cwd, env: whole });
  }

  async close(): Promise<void> {
    if (this.#scratch) await removeFolder(await this.#scratch);
  }
}

/** Not in the worktree's folder: the path of a Unix socket made here must stay under about 100 bytes. */
async function makeScratch(cacheDir: string): Promise<string> {
  const scratch = await mkdtemp(join(realPath(tmpdir()), "s"));
  await Promise.all([mkdir(join(scratch, "home")), mkdir(cacheDir, { recursive: true })]);
  return scratch;
}
