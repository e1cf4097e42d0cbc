// The bare repositories behind the stand-in.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

/** A path's new text, or null to delete it. */
export type Files = Record<string, string | null>;

/** Nothing from the machine's or the test's own git settings. */
export const gitEnv = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "owner",
  GIT_AUTHOR_EMAIL: "owner@example.invalid",
  GIT_COMMITTER_NAME: "owner",
  GIT_COMMITTER_EMAIL: "owner@example.invalid",
};

export class Bare {
  dir: string;
  constructor(dir: string) {
    this.dir = dir;
  }

  async run(args: string[], { input = "", env = {} } = {}): Promise<string> {
    return (await execa("git", args, { input, extendEnv: false, env: { ...gitEnv, GIT_DIR: this.dir, ...env } }))
      .stdout;
  }

  /** From a repository's branches, a plain folder's files, or else a lone README. Gives the default branch. */
  async create(from?: string): Promise<string> {
    if (from && [".git", "HEAD"].some((name) => existsSync(join(from, name)))) {
      await execa("git", ["clone", "--bare", "--no-hardlinks", from, this.dir], { extendEnv: false, env: gitEnv });
      return this.run(["symbolic-ref", "--short", "HEAD"]);
    }
    await this.run(["init", "--bare", "--initial-branch=main", this.dir]);
    const tree = await this.writeTree(undefined, from ? {} : { "README.md": "A repository.\n" }, from);
    await this.setRef("heads/main", await this.commitTree(tree, [], "Start"));
    return "main";
  }

  async branches(): Promise<Map<string, string>> {
    const lines = await this.lines(["for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"]);
    return new Map(lines.map((line) => line.split(" ") as [string, string]));
  }

  async lines(args: string[]): Promise<string[]> {
    return (await this.run(args)).split("\n").filter(Boolean);
  }

  resolve(ref: string): Promise<string | undefined> {
    return this.run(["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]).catch(() => undefined);
  }

  async setRef(ref: string, sha: string, expected?: string): Promise<void> {
    await this.run(["update-ref", `refs/${ref}`, sha, ...(expected ? [expected] : [])]);
  }

  commitsBetween(base: string, head: string): Promise<string[]> {
    return this.lines(["rev-list", "--reverse", `${base}..${head}`]);
  }

  /** Undefined when the two conflict. */
  mergedTree(base: string, head: string): Promise<string | undefined> {
    return this.run(["merge-tree", "--write-tree", base, head]).catch((error) => {
      if (error.exitCode !== 1 && !error.stderr.includes("unrelated histories")) throw error;
      return undefined;
    });
  }

  commitTree(tree: string, parents: string[], message: string): Promise<string> {
    return this.run(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], { input: `${message}\n` });
  }

  async writeTree(parent: string | undefined, files: Files, folder?: string): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.dir, `index-${randomUUID()}`) };
    await this.run(["read-tree", parent ?? "--empty"], { env });
    if (folder) await this.run(["-C", folder, "--work-tree=.", "add", "--all"], { env });
    for (const [path, input] of Object.entries(files)) {
      const blob = input === null ? undefined : await this.run(["hash-object", "-w", "--stdin"], { input });
      const entry = blob ? `100644 ${blob}` : `0 ${"0".repeat(40)}`;
      await this.run(["update-index", "--index-info"], { env, input: `${entry}\t${path}\n` });
    }
    const tree = await this.run(["write-tree"], { env });
    await rm(env.GIT_INDEX_FILE);
    return tree;
  }

  async changedFiles(base: string, head: string) {
    const diff = (...flags: string[]) => this.run(["diff", "--no-renames", ...flags, `${base}...${head}`]);
    const [counts, raw] = await Promise.all([diff("--numstat", "-z"), diff("--raw", "--no-abbrev")]);
    const entries = raw.split("\n").map((line) => line.split(/\s/));
    return [...counts.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)].map(([, added, deleted, filename], index) => {
      const [, , , sha, letter = "M"] = entries[index] ?? [];
      const [additions, deletions] = [Number(added) || 0, Number(deleted) || 0];
      const status = { A: "added", D: "removed" }[letter] ?? "modified";
      return { filename, sha, status, additions, deletions, changes: additions + deletions };
    });
  }
}
