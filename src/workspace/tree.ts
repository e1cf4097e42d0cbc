import { existsSync, statSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { BadInput } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { shellWord } from "../base/text.ts";
import { CommandFailed } from "./failure.ts";
import { readInside, writeInside } from "./paths.ts";
import type { SandboxResult } from "./sandbox.ts";
import type { Shell } from "./shell.ts";
import type { ExecOptions, ExecResult, SpawnOptions, Tree, WorkspaceOptions } from "./types.ts";

/** What a shell reports for a command that was killed. */
export const KILLED = 137;

/** Wraps each command to announce, log and record it. */
export type Watch = (label: string, run: (log: string) => Promise<SandboxResult>) => Promise<SandboxResult>;

/** A worktree as routines and package managers see it. */
export class WorkingTree implements Tree {
  readonly path: string;
  readonly cacheDir: string;
  readonly conflicts: string[] = [];
  /** The paths given to `write`. */
  readonly written = new Set<string>();
  /** The files brought from the user's checkout. */
  readonly copied: string[] = [];
  readonly shell: Shell;
  readonly #options: WorkspaceOptions;
  readonly #watch: Watch;
  #prepared: Promise<void> | undefined;

  constructor(options: WorkspaceOptions, shell: Shell, watch: Watch) {
    this.path = shell.worktree.path;
    this.cacheDir = options.cacheDir;
    this.shell = shell;
    this.#options = options;
    this.#watch = watch;
  }

  /** Whether dependencies were installed here, and so a stranger's code may have run. */
  get wasPrepared(): boolean {
    return this.#prepared !== undefined;
  }

  read(path: string): Promise<Buffer | undefined> {
    return readInside(this.path, path);
  }

  async write(path: string, content: string | Uint8Array): Promise<void> {
    await writeInside(this.path, path, content);
    this.written.add(posix.normalize(path));
  }

  async exec(command: string, options: ExecOptions = {}): Promise<ExecResult> {
    await this.prepare();
    return this.runLine(command, { ...options, ...(await this.#toRegistries()) });
  }

  async spawn(argv: string[], { label, allowFailure, ...options }: SpawnOptions = {}): Promise<ExecResult> {
    const command = scrub(label ?? argv.map(shellWord).join(" "));
    const result = await this.#watch(command, (log) => this.shell.run(argv, { ...options, log }));
    const exitCode = result.exitCode ?? KILLED;
    if (exitCode !== 0 && !allowFailure) throw new CommandFailed(command, exitCode, result.output, result.refused);
    return { exitCode, output: result.output };
  }

  /** Runs a shell line as the owner's terminal would, except that it also finds the project's own programs. */
  runLine(command: string, options: SpawnOptions = {}): Promise<ExecResult> {
    const bins = [join(this.path, this.#options.repo.folder ?? "."), this.path].map((folder) =>
      join(folder, "node_modules/.bin"),
    );
    const script = 'PATH="$PATH:$1"; exec bash --norc -c "$0"';
    return this.spawn(["/bin/sh", "-c", script, command, bins.join(":")], { ...options, label: command });
  }

  /** Sets the tree up once, and keeps what that leaves out of the change. */
  prepare(): Promise<void> {
    this.#prepared ??= this.shell.worktree.apart(() => this.setUp());
    return this.#prepared;
  }

  /** The owner's `copy`, the install, then the owner's `setup`. */
  async setUp(): Promise<void> {
    const { repo } = this.#options;
    for (const path of repo.copy ?? []) await this.#copy(posix.normalize(path));
    const { toolchain } = await this.shell.tools();
    await toolchain.install(this);
    for (const command of repo.setup ?? []) await this.runLine(command, await this.#toRegistries());
  }

  async #toRegistries(): Promise<SpawnOptions> {
    const { hosts, proxy, noProxy } = (await this.shell.tools()).toolchain;
    return { hosts: [...hosts, ...this.shell.hosts], proxy, noProxy };
  }

  async #copy(path: string): Promise<void> {
    const { clone, repo } = this.#options;
    const from = clone.local && join(clone.local.path, path);
    if (!from || !existsSync(from)) {
      const remedy = "`copy` takes paths from the top of a local checkout. Create the file, or take it off the list.";
      throw new BadInput(`${repo.name}: copy names ${path}, which is not in ${scrub(repo.source)}.`, remedy);
    }
    const found = statSync(from);
    if (found.isDirectory()) {
      // A submodule's checkout has a .git of its own.
      for (const name of await readdir(from)) if (name !== ".git") await this.#copy(posix.join(path, name));
    } else if (found.isFile() && !existsSync(join(this.path, path))) {
      // A file that the commit has is left alone, or the proof would not be about the commit.
      await writeInside(this.path, path, await readFile(from), found.mode);
      this.copied.push(path);
    }
  }
}
