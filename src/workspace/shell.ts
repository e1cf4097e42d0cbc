import { existsSync } from "node:fs";
import { mkdir, mkdtemp } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { BadInput } from "../base/problem.ts";
import { allowedEnv, runnerPath, toolchainPaths } from "./environment.ts";
import { chooseNode, type NodeChoice } from "./node-version.ts";
import type { Toolchain } from "./packages/types.ts";
import { confine, realPath, removeFolder } from "./paths.ts";
import type { GroupOptions } from "./process.ts";
import { privateFolders, type Runner, type SandboxResult } from "./sandbox.ts";
import type { SpawnOptions, WorkspaceOptions } from "./types.ts";
import type { Worktree } from "./worktree.ts";

export interface RunOptions
  extends Pick<SpawnOptions, "env" | "hosts" | "read">,
    Pick<GroupOptions, "log" | "input" | "signal" | "onStdout" | "onStderr"> {
  /** Folders it may write besides the usual ones. */
  write?: string[];
}

export interface Tools {
  toolchain: Toolchain;
  node: NodeChoice;
}

/** Runs commands in one worktree, with the environment and the policy that the repository's settings give. */
export class Shell {
  readonly worktree: Worktree;
  readonly #options: WorkspaceOptions;
  readonly #runner: Runner;
  readonly #commit: string;
  #tools: Promise<Tools> | undefined;
  #scratch: Promise<string> | undefined;

  /** `commit` is the one whose files name the toolchain. */
  constructor(options: WorkspaceOptions, runner: Runner, worktree: Worktree, commit: string) {
    this.worktree = worktree;
    this.#options = options;
    this.#runner = runner;
    this.#commit = commit;
  }

  /** The hosts that the owner has allowed. */
  get hosts(): string[] {
    const { sandbox } = this.#options.repo;
    return sandbox === "off" ? [] : [...sandbox.hosts, ...sandbox.ports.map((port) => `localhost:${port}`)];
  }

  tools(): Promise<Tools> {
    this.#tools ??= loadTools(this.#options, this.#commit);
    return this.#tools;
  }

  async run(argv: string[], { env, hosts, read = [], write = [], ...streams }: RunOptions): Promise<SandboxResult> {
    const { repo, clone, home, toolsDir, cacheDir } = this.#options;
    const { worktree } = this;
    this.#scratch ??= makeScratch(cacheDir);
    const [{ toolchain, node }, scratch] = await Promise.all([this.tools(), this.#scratch]);
    const cwd = confine(worktree.path, repo.folder ?? ".");
    if (!existsSync(cwd))
      throw new BadInput(`${repo.name} has no folder "${repo.folder}".`, "Correct `folder:` in sereno.yaml.");

    const theirs = [home, ...(clone.local ? [clone.local.path] : [])].filter(existsSync).map(realPath);
    const hide = [...privateFolders(), ...theirs];
    const path = [...toolchain.path, ...(node.bin ? [node.bin] : []), ...runnerPath(theirs)];
    const opened =
      repo.sandbox === "off" ? [] : repo.sandbox.read.map((one) => resolve(home, one.replace(/^~(?=\/|$)/, homedir())));
    const policy = {
      hide,
      read: [
        ...toolchainPaths(path, hide),
        ...[clone.gitDir, worktree.gitDir, toolsDir, ...opened, ...read].map(realPath),
      ],
      write: [worktree.path, scratch, cacheDir, ...write].map(realPath),
      protect: [join(worktree.path, ".git")],
      hosts: hosts ?? this.hosts,
    };
    const ours = {
      PATH: path.join(delimiter),
      HOME: join(scratch, "home"),
      TMPDIR: scratch,
      XDG_CACHE_HOME: join(realPath(cacheDir), "xdg"),
      CI: "true",
      // It would install hooks in the clone, which is read-only here.
      HUSKY: "0",
    };
    const allowed = allowedEnv(repo.sandbox !== "off");
    return this.#runner.run(argv, policy, {
      ...streams,
      cwd,
      env: { ...allowed, ...ours, ...toolchain.env, ...repo.env, ...env },
    });
  }

  async close(): Promise<void> {
    if (this.#scratch) await removeFolder(await this.#scratch);
  }
}

async function loadTools({ clone, repo, cacheDir, toolsDir }: WorkspaceOptions, commit: string): Promise<Tools> {
  const snapshot = clone.snapshot(commit);
  const [toolchain, node] = await Promise.all([
    { checks: [], hosts: [], env: {}, path: [], read: [cacheDir, toolsDir], install: async () => {} } as Toolchain,
    chooseNode(snapshot, repo.folder ?? "."),
  ]);
  return { toolchain, node };
}

/** Not in the worktree's folder: the path of a Unix socket made here must stay under about 100 bytes. */
async function makeScratch(cacheDir: string): Promise<string> {
  const scratch = await mkdtemp(join(realPath(tmpdir()), "s"));
  await Promise.all([mkdir(join(scratch, "home")), mkdir(cacheDir, { recursive: true })]);
  return scratch;
}
