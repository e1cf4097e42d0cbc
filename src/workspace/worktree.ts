import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type GitOptions, git, gitProblem, items, tryGit } from "./git.ts";
import { realPath, removeFolder } from "./paths.ts";

const NEVER_COMMITTED = ["--exclude=node_modules", "--exclude=**/.yarn/install-state.gz"];

/**
 * A checkout of the private clone in `<folder>/tree`, with its index in `<folder>/git`. The clone has no record
 * of it, so a kill leaves nothing to repair, and `new Worktree(folder)` takes it up again.
 */
export class Worktree {
  readonly folder: string;
  readonly path: string;
  readonly gitDir: string;

  constructor(folder: string) {
    this.folder = folder;
    this.path = join(folder, "tree");
    this.gitDir = join(folder, "git");
  }

  static async create(workDir: string, cloneDir: string, name?: string): Promise<Worktree> {
    await mkdir(workDir, { recursive: true });
    const folder = join(await realpath(workDir), name ?? "w");
    if (name && existsSync(folder)) await removeFolder(folder);
    const worktree = new Worktree(name ? folder : await mkdtemp(folder));
    await Promise.all([worktree.path, worktree.gitDir].map((path) => mkdir(path, { recursive: true })));
    await writeFile(join(worktree.gitDir, "commondir"), `${await realpath(cloneDir)}\n`);
    await writeFile(join(worktree.path, ".git"), `gitdir: ${worktree.gitDir}\n`);
    return worktree;
  }

  /** The files changed so far in the worktrees that a killed run left in `workDir`. Writes nothing. */
  static async editedIn(workDir: string): Promise<string[]> {
    const names = existsSync(workDir) ? await readdir(workDir) : [];
    const trees = names
      .map((name) => new Worktree(join(workDir, name)))
      .filter((tree) => existsSync(tree.#leftoversFile));
    return [...new Set((await Promise.all(trees.map((tree) => tree.editedFiles()))).flat())].sort();
  }

  /** Makes the files exactly those of the commit. */
  async checkOut(commit: string): Promise<void> {
    const wasUsed = existsSync(join(this.gitDir, "index"));
    await writeFile(join(this.gitDir, "HEAD"), `${commit}\n`);
    await this.#git(["read-tree", "--reset", "-u", commit]);
    if (wasUsed) await this.#git(["clean", "-ffdxq"]);
  }

  /** Returns the files in conflict. */
  async merge(commit: string): Promise<string[]> {
    const config: GitOptions["config"] = [
      ["user.name", "sereno"],
      ["user.email", "sereno@localhost"],
    ];
    const merged = await tryGit(this.gitDir, ["merge", "--no-commit", "--no-ff", commit], {
      workTree: this.path,
      config,
    });
    if (merged.ok) return [];
    const unmerged = items(await this.#git(["ls-files", "-z", "--unmerged"]));
    if (unmerged.length === 0) throw gitProblem("git merge", merged.stderr);
    return [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
  }

  /** New files that are not part of the change. The list is on disk, so that it outlasts a kill. */
  async leftovers(): Promise<string[]> {
    return existsSync(this.#leftoversFile) ? items(await readFile(this.#leftoversFile, "utf8")) : [];
  }

  async setLeftovers(paths: string[] | undefined): Promise<void> {
    await (paths ? writeFile(this.#leftoversFile, paths.join("\0")) : rm(this.#leftoversFile, { force: true }));
  }

  /** Runs `work`, and keeps whatever it adds or alters out of the change. */
  async apart(work: () => Promise<void>): Promise<void> {
    await this.#stage();
    try {
      await work();
    } finally {
      await this.setLeftovers(await this.#listFiles(["--others"]));
      await this.#git(["checkout-index", "--all", "--force", "--index"]);
    }
  }

  /** Stores the files as they are now, and returns the id of their tree. */
  async save(): Promise<string> {
    await this.#stage();
    return this.#git(["write-tree"]);
  }

  /** Brings back the files of a saved tree. */
  async restore(tree: string): Promise<void> {
    await this.#git(["read-tree", "--reset", "-u", tree]);
  }

  /** The files that differ from the checked-out commit. Writes nothing. */
  async editedFiles(): Promise<string[]> {
    const staged = items(await this.#git(["diff-index", "--cached", "--name-only", "-z", "HEAD"]));
    return [...new Set([...staged, ...(await this.#unstaged())])];
  }

  async remove(): Promise<void> {
    await this.setLeftovers(undefined);
    await removeFolder(this.folder);
  }

  get #leftoversFile(): string {
    return join(this.gitDir, "leftovers");
  }

  /** Not `git add`, which would start git inside any repository that a command has planted here. */
  async #stage(): Promise<void> {
    const unmerged = existsSync(join(this.gitDir, "MERGE_HEAD"))
      ? await this.#git(["diff-files", "--name-only", "-z", "--diff-filter=U", "--ignore-submodules"])
      : "";
    const paths = [...new Set([...items(unmerged), ...(await this.#unstaged())])].sort();
    // A file whose folder has become a link is gone, whatever the link leads to.
    const isBehindLink = (path: string): boolean => {
      const folder = dirname(join(this.path, path));
      return realPath(folder) !== folder;
    };
    const batches = {
      "--force-remove": paths.filter(isBehindLink),
      "--remove": paths.filter((path) => !isBehindLink(path)),
    };
    for (const [flag, batch] of Object.entries(batches)) {
      if (batch.length > 0)
        await this.#git(["update-index", "--add", flag, "--replace", "-z", "--stdin"], `${batch.join("\0")}\0`);
    }
  }

  async #unstaged(): Promise<string[]> {
    const leftovers = new Set(await this.leftovers());
    return (await this.#listFiles(["--modified", "--others"])).filter((path) => !leftovers.has(path));
  }

  async #listFiles(kinds: string[]): Promise<string[]> {
    const paths = items(await this.#git(["ls-files", "-z", "--exclude-standard", ...NEVER_COMMITTED, ...kinds]));
    // A nested repository is listed as a folder.
    return paths.filter((path) => !path.endsWith("/"));
  }

  #git(args: string[], input = ""): Promise<string> {
    return git(this.gitDir, args, { workTree: this.path, input });
  }
}
