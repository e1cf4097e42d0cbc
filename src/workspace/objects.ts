import { existsSync, readdirSync } from "node:fs";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git, tryGit } from "./git.ts";
import type { Transport } from "./transport.ts";

/** Outranks every .gitattributes, so that files keep their bytes and no filter runs. */
const NO_CONVERSION = "* -text -eol -filter -ident -working-tree-encoding\n";

/**
 * The bare repository behind a clone. Each ref is written once, under a new name that starts with its time,
 * so a killed writer blocks no other and old refs can be told from new. What does need a lock takes the kernel's.
 */
export class Objects {
  readonly gitDir: string;

  constructor(gitDir: string) {
    this.gitDir = gitDir;
  }

  get exists(): boolean {
    return existsSync(join(this.gitDir, "HEAD"));
  }

  /** False until a first fetch has arrived. */
  get hasPacks(): boolean {
    return readdirSync(join(this.gitDir, "objects/pack")).some((name) => name.endsWith(".idx"));
  }

  async create(objectFormat = "sha1"): Promise<void> {
    if (this.exists) return;
    await this.#locked(async () => {
      if (this.exists) return;
      const draft = `${this.gitDir}.new`;
      await Promise.all([draft, this.gitDir].map((path) => rm(path, { recursive: true, force: true })));
      await git(draft, ["init", "--quiet", "--bare", "--template=", `--object-format=${objectFormat}`]);
      await mkdir(join(draft, "info"));
      await writeFile(join(draft, "info", "attributes"), NO_CONVERSION);
      await rename(draft, this.gitDir);
    });
  }

  /** True if the commit is here with all that it needs. */
  async has(commit: string): Promise<boolean> {
    return (await tryGit(this.gitDir, ["rev-list", "--quiet", "--objects", commit, "--not", "--all"])).ok;
  }

  /** Fetches a ref or a commit, and returns the commit. */
  fetch(from: Transport, source: string): Promise<string> {
    return this.#locked(async () => {
      await this.#sweep();
      const ref = newRef("fetched");
      await from.fetch(`${source}:${ref}`);
      return git(this.gitDir, ["rev-parse", "--verify", ref]);
    });
  }

  /** Saves a commit from garbage collection, under a key that `kept` finds it by. */
  async keep(commit: string, key: string): Promise<void> {
    await git(this.gitDir, ["update-ref", newRef(key), commit]);
  }

  /** Points a branch of the clone's own at a commit. It is pruned with the commit. */
  branch(name: string, commit: string): Promise<void> {
    return this.#locked(async () => {
      await git(this.gitDir, ["check-ref-format", `refs/heads/${name}`]);
      await rm(join(this.gitDir, `refs/heads/${name}.lock`), { force: true });
      await git(this.gitDir, ["update-ref", `refs/heads/${name}`, commit]);
    });
  }

  async kept(key: string): Promise<string | undefined> {
    const args = ["for-each-ref", "--count=1", "--format=%(objectname)", `refs/kept/*-${key}`];
    return (await git(this.gitDir, args)) || undefined;
  }

  async prune(olderThan: Date): Promise<void> {
    if (!this.exists) return;
    await this.#locked(async () => {
      await this.#sweep();
      const refs = (await git(this.gitDir, ["for-each-ref", "--format=%(refname)", "refs/kept"])).split("\n");
      // The newest stays, so that the next fetch is small however long it is in coming.
      const old = refs.slice(0, -1).filter((ref) => Number(/\d+/.exec(ref)) < olderThan.getTime());
      if (old.length === 0) return;
      const format = "--format=%(committerdate:unix) %(refname)";
      for (const line of (await git(this.gitDir, ["for-each-ref", format, "refs/heads"])).split("\n")) {
        const [seconds, ref] = line.split(" ");
        if (ref && Number(seconds) * 1_000 < olderThan.getTime()) old.push(ref);
      }
      // Only a killed process leaves a lock on an old ref.
      await Promise.all(old.map((ref) => rm(join(this.gitDir, `${ref}.lock`), { force: true })));
      await git(this.gitDir, ["update-ref", "--stdin"], { input: old.map((ref) => `delete ${ref}\n`).join("") });
      // A day's grace covers objects that a run at work has written and not yet kept.
      await git(this.gitDir, [
        "repack",
        "-A",
        "-d",
        "-q",
        "-n",
        "--no-write-bitmap-index",
        "--unpack-unreachable=1.day.ago",
      ]);
      await git(this.gitDir, ["prune", "--expire=1.day.ago"]);
    });
  }

  /** Whoever made these held the lock that is now ours, so they are dead. */
  async #sweep(): Promise<void> {
    const leftovers = { ".": /\.(lock|new)$|^shallow_/, "objects/pack": /^\.?tmp|\.keep$/ };
    for (const [folder, pattern] of Object.entries(leftovers)) {
      const names = (await readdir(join(this.gitDir, folder))).filter((name) => pattern.test(name));
      await Promise.all(names.map((name) => rm(join(this.gitDir, folder, name), { force: true })));
    }
  }

  async #locked<T>(work: () => Promise<T>): Promise<T> {
    const { withLock } = await import("../store/lock.ts");
    await mkdir(join(this.gitDir, ".."), { recursive: true });
    return withLock(`${this.gitDir}.lock`, work);
  }
}

let refsMade = 0;

function newRef(key: string): string {
  return `refs/kept/${Date.now()}-${process.pid}.${refsMade++}-${key}`;
}
