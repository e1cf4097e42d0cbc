import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeChange, watchChange } from "./change.ts";
import { prove } from "./check.ts";
import { realPath } from "./paths.ts";
import { type Runner, Sandbox, unconfined } from "./sandbox.ts";
import { Shell } from "./shell.ts";
import type { Tools } from "./tools.ts";
import { WorkingTree } from "./tree.ts";
import type { Change, ChangeOrigin, Check, Proof, WorkspaceOptions } from "./types.ts";
import { Worktree } from "./worktree.ts";

export type { WorkspaceOptions };

/** The worktrees and sandbox of one run. Calls may overlap. Each is safe to repeat after a kill. */
export class Workspace {
  readonly #options: WorkspaceOptions;
  readonly #runner: Runner;
  /** Worktrees in which nothing was installed, so that resetting one makes it as good as new. */
  readonly #spare: Worktree[] = [];
  readonly #removals: Promise<unknown>[] = [];
  #tools: Promise<Tools> | undefined;

  constructor(options: WorkspaceOptions) {
    this.#options = options;
    this.#runner = options.repo.sandbox === "off" ? unconfined : new Sandbox();
  }

  /** Starts the sandbox ahead of need. If there is none, the first change or check says so. */
  warmUp(): void {
    Promise.allSettled([this.#runner.ready(), import("./tools.ts")]);
  }

  /**
   * The same parent, tree, author and message give the same commit, on a later night too.
   * `folder` names the worktree, for an agent whose session remembers its paths.
   */
  async change(
    name: string,
    message: string,
    edit: (tree: WorkingTree) => unknown,
    origin: ChangeOrigin = {},
    folder?: string,
  ): Promise<Change | undefined> {
    const { start } = this.#options;
    const shell = await this.#open(
      origin.from?.commit ?? start.commit,
      [start.commit, origin.merge?.commit ?? start.commit],
      folder,
    );
    const tree = new WorkingTree(this.#options, shell, watchChange(this.#options, name));
    let isReusable = false;
    try {
      const change = await makeChange(this.#options, tree, message, edit, origin);
      await shell.worktree.setLeftovers(undefined);
      isReusable = !tree.wasPrepared && !origin.merge && !folder;
      return change;
    } finally {
      this.#release(shell, isReusable);
    }
  }

  /** Stores the files that a kill left in a named worktree, and returns the id of their tree. */
  async salvage(folder: string): Promise<string | undefined> {
    const worktree = new Worktree(realPath(join(this.#options.workDir, folder)));
    return existsSync(worktree.gitDir) ? worktree.save() : undefined;
  }

  /** The owner's checks, or else those found in the start commit. */
  async plannedChecks(): Promise<string[]> {
    return this.#options.repo.checks?.map(({ run }) => run) ?? (await this.#loadTools()).toolchain.checks;
  }

  /** `record` is called as each command starts and again as it ends, with the same `log`. */
  async check(name: string, commit: string, record: (check: Check) => void, commands?: string[]): Promise<Proof> {
    const shell = await this.#open(commit);
    try {
      return await prove(this.#options, shell, { name, commit, record, commands });
    } finally {
      this.#release(shell, false);
    }
  }

  async close(): Promise<void> {
    const spare = this.#spare.splice(0).map((worktree) => worktree.remove());
    await Promise.all([this.#runner.close(), Promise.allSettled([...spare, ...this.#removals.splice(0)])]);
  }

  /** Checks out the commit while the sandbox starts. */
  async #open(commit: string, alsoNeeded: string[] = [], folder?: string): Promise<Shell> {
    const { clone, workDir } = this.#options;
    this.warmUp();
    const checkingOut = clone.need(commit, ...alsoNeeded).then(async () => {
      const worktree =
        (folder ? undefined : this.#spare.pop()) ?? (await Worktree.create(workDir, clone.gitDir, folder));
      await worktree.checkOut(commit);
      return worktree;
    });
    const [sandbox] = await Promise.allSettled([this.#runner.ready(), checkingOut]);
    const worktree = await checkingOut;
    if (sandbox.status === "fulfilled")
      return new Shell(this.#options, this.#runner, worktree, () => this.#loadTools());
    if (!folder) this.#spare.push(worktree);
    throw sandbox.reason;
  }

  #loadTools(): Promise<Tools> {
    this.#tools ??= import("./tools.ts")
      .then(({ loadTools }) => loadTools(this.#options))
      .catch((error) => {
        // Fetching the package manager may work the next time.
        this.#tools = undefined;
        throw error;
      });
    return this.#tools;
  }

  /** The run goes on while files are deleted. Whatever resists goes with `workDir`. */
  #release(shell: Shell, isReusable: boolean): void {
    if (isReusable) this.#spare.push(shell.worktree);
    this.#removals.push(Promise.allSettled([shell.close(), isReusable || shell.worktree.remove()]));
  }
}
