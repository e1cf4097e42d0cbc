import { existsSync } from "node:fs";
import { join } from "node:path";
import { BadInput } from "../base/problem.ts";
import { expandPath } from "../config/repo.ts";
import type { Tip } from "./base-branch.ts";
import { type GitConfig, git, items, tryGit } from "./git.ts";
import { parseRemote } from "./remote.ts";

/** Git's settings as they apply in one repository. */
export class Settings {
  readonly #entries: { scope: string; key: string; value: string }[];

  private constructor(listing: string) {
    this.#entries = [...listing.matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
      ([, scope = "", key = "", value = "true"]) => ({ scope, key, value }),
    );
  }

  static async of(gitDir: string): Promise<Settings> {
    return new Settings(await git(gitDir, ["config", "-z", "--list", "--show-scope"], { userConfig: true }));
  }

  get(key: string): string | undefined {
    return this.#entries.findLast((entry) => entry.key === key)?.value;
  }

  matching(pattern: RegExp, scope?: string): GitConfig {
    const found = this.#entries.filter((entry) => pattern.test(entry.key) && (!scope || entry.scope === scope));
    return found.map(({ key, value }) => [key, value]);
  }
}

/** The user's own repository, which is only read. */
export class LocalRepo {
  readonly path: string;
  readonly gitDir: string;

  constructor(path: string) {
    this.path = path;
    this.gitDir = existsSync(join(path, ".git")) ? join(path, ".git") : path;
  }

  /** `origin`, else the first remote. Its URL may hold a credential. */
  remote(settings: Settings): { name: string; url: string } | undefined {
    const remotes = settings.matching(/^remote\..+\.url$/, "local");
    const found = remotes.find(([key]) => key === "remote.origin.url") ?? remotes[0];
    if (!found) return undefined;
    const [key, url] = found;
    const place = parseRemote(url) ? url : expandPath(url, this.path);
    return { name: key.slice("remote.".length, -".url".length), url: place };
  }

  async refs(): Promise<Refs> {
    const format = "--format=%(refname) %(objectname) %(symref) %(HEAD)%00";
    const { ok, stdout, stderr } = await tryGit(this.gitDir, ["for-each-ref", format, "refs/heads", "refs/remotes"]);
    if (ok) return new Refs(items(stdout.toString()).map((line) => line.trim().split(" ")));
    const isNone = stderr.includes("not a git repository");
    throw new BadInput(
      isNone ? `${this.path} is not a git repository.` : `${this.path} cannot be read: ${stderr.trim()}`,
      "Give the repository's top folder as the source. For a project further down, add `folder:`.",
    );
  }
}

export class Refs {
  readonly #rows: string[][];

  constructor(rows: string[][]) {
    this.#rows = rows;
  }

  /** The local copy of the base: what was last fetched from the remote, else the branch itself. */
  tip(base: string | undefined, remote: string | undefined, settings: Settings): Tip | undefined {
    const tracking = `refs/remotes/${remote ?? "origin"}/`;
    const branches = this.#rows.filter(([name]) => name?.startsWith("refs/heads/"));
    const current = branches.find((row) => row[3] === "*") ?? (branches.length === 1 ? branches[0] : undefined);
    const usual = [
      this.#row(`${tracking}HEAD`)?.[2]?.slice(tracking.length),
      "main",
      "master",
      settings.get("init.defaultbranch"),
      current?.[0]?.slice("refs/heads/".length),
    ];
    for (const name of base ? [base] : usual) {
      const commit = ((remote && this.#row(tracking + name)) || this.#row(`refs/heads/${name}`))?.[1];
      if (name && commit) return { base: name, commit };
    }
    return undefined;
  }

  branch(name: string): string | undefined {
    return this.#row(`refs/heads/${name}`)?.[1];
  }

  get isEmpty(): boolean {
    return !this.#rows.some(([name]) => name);
  }

  #row(ref: string): string[] | undefined {
    return this.#rows.find(([name]) => name === ref);
  }
}
