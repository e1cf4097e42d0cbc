import { isAbsolute, join } from "node:path";
import { MEBIBYTE } from "../base/files.ts";
import { Outage, Problem } from "../base/problem.ts";
import { shortCommit } from "../base/text.ts";
import type { Repo } from "../config/schema.ts";
import { findBase, noBase, type Tip } from "./base-branch.ts";
import { filesBetween } from "./diff.ts";
import { git, gitBytes, gitProblem, tryGit } from "./git.ts";
import { LocalRepo, Settings } from "./local-repo.ts";
import { Objects } from "./objects.ts";
import { type GitAuth, withoutCredentials } from "./remote.ts";
import { GitSnapshot } from "./snapshot.ts";
import type { Transport } from "./transport.ts";
import type { Snapshot, Start } from "./types.ts";

export type { GitAuth };

/** The private bare clone in `<repoDir>/clone.git`, made when first needed. Many processes may use it at once. */
export class Clone {
  readonly gitDir: string;
  readonly objects: Objects;
  /** The user's own repository, unless the source is a URL. */
  readonly local: LocalRepo | undefined;
  readonly #repo: Repo;
  readonly #auth: GitAuth | undefined;
  readonly #present = new Set<string>();
  #settings: Promise<Settings> | undefined;
  #snapshot: Snapshot | undefined;

  constructor(repoDir: string, repo: Repo, auth?: GitAuth) {
    this.gitDir = join(repoDir, "clone.git");
    this.objects = new Objects(this.gitDir);
    this.local = isAbsolute(repo.source) ? new LocalRepo(repo.source) : undefined;
    this.#repo = repo;
    this.#auth = auth;
  }

  /** Fetches the base. With `allowStale`, an unreachable remote gives the local copy; else an Outage. */
  async start({ allowStale }: { allowStale: boolean }): Promise<Start> {
    const { base, source } = this.#repo;
    // Both at once, but a source that is no repository is the fault to report.
    const reading = this.settings();
    reading.catch(() => {});
    const refs = await this.local?.refs();
    const settings = await reading;
    const origin = this.local?.remote(settings);
    const localTip = refs?.tip(base, origin?.name, settings);
    if (refs && !origin) {
      if (!localTip) throw noBase(source, base, refs.isEmpty);
      return { ...localTip, from: "no-remote" };
    }
    const remote = withoutCredentials(origin?.url ?? source);
    try {
      return { ...(await this.#fetchBase(remote, localTip)), from: "remote", remote };
    } catch (error) {
      const stale = allowStale && error instanceof Outage && (localTip ?? (await this.#lastBase()));
      if (!stale) throw error;
      return { ...stale, from: "unreachable", remote };
    }
  }

  /** Fetches a branch from `start.remote`, or from the local repository if the start came from there. */
  async fetchBranch(start: Start, branch: string): Promise<string | undefined> {
    if (this.local && start.from !== "remote") {
      const [refs, settings] = await Promise.all([this.local.refs(), this.settings()]);
      const commit = refs.tip(branch, this.local.remote(settings)?.name, settings)?.commit;
      if (commit) await this.need(commit);
      return commit;
    }
    const from = await this.#transport(start.remote ?? this.#repo.source);
    const tip = await from.tip(branch);
    return tip && ((await this.objects.has(tip)) ? tip : this.objects.fetch(from, `refs/heads/${branch}`));
  }

  snapshot(commit: string): Snapshot {
    if (this.#snapshot?.commit !== commit) {
      const places = [...(this.objects.exists ? [this.gitDir] : []), ...(this.local ? [this.local.gitDir] : [])];
      this.#snapshot = new GitSnapshot(commit, places);
    }
    return this.#snapshot;
  }

  /** Cut at `maxBytes`, with a last line that says so. */
  async diff(from: string, to: string, maxBytes: number = 16 * MEBIBYTE): Promise<string> {
    await this.need(from, to);
    const patch = await gitBytes(this.gitDir, ["diff-tree", "-p", "-M", from, to], { maxBytes });
    if (patch.length <= maxBytes) return patch.toString();
    const mark = "[the rest is left out]\n";
    return patch.toString("utf8", 0, patch.lastIndexOf("\n", Math.max(0, maxBytes - mark.length - 1)) + 1) + mark;
  }

  async changedFiles(from: string, to: string): Promise<string[]> {
    await this.need(from, to);
    return filesBetween(this.gitDir, from, to);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    await this.need(commit);
    const { ok, exitCode, stderr } = await tryGit(this.gitDir, ["merge-base", "--is-ancestor", ancestor, commit]);
    // An ancestor would have come with the commit.
    if (ok || exitCode === 1 || stderr.includes("Not a valid commit name")) return ok;
    throw gitProblem("git merge-base", stderr);
  }

  /** `target` is a URL or path. Undefined if the branch is absent. */
  async branchTip(target: string, branch: string): Promise<string | undefined> {
    return (await this.#transport(target)).tip(branch);
  }

  /** Compare-and-swap; `expected` undefined means create only. False if the branch is somewhere else. */
  async push(target: string, commit: string, branch: string, expected?: string): Promise<boolean> {
    await this.need(commit);
    return (await this.#transport(target)).push(commit, branch, expected);
  }

  /** Throws if `target` would refuse a push. Nothing is sent. */
  async rehearsePush(target: string, commit: string, branch: string): Promise<void> {
    await this.need(commit);
    await (await this.#transport(target)).rehearsePush(commit, branch);
  }

  /** Create-only, in the user's local repository (in the clone itself if the source is a URL). Runs no hook. */
  async createLocalBranch(commit: string, branch: string): Promise<boolean> {
    await this.need(commit);
    const gitDir = this.local?.gitDir ?? this.gitDir;
    const tip = async (): Promise<string | undefined> => (await new LocalRepo(gitDir).refs()).branch(branch);
    const before = await tip();
    if (before) return before === commit;
    if (this.local) {
      const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
      await git(gitDir, ["fetch", ...flags, this.gitDir, commit]);
    }
    const made = await tryGit(gitDir, ["update-ref", "-m", "sereno", `refs/heads/${branch}`, commit, ""], {
      detached: true,
    });
    const after = made.ok ? commit : await tip();
    if (!after) throw gitProblem(`Creating the branch ${branch}`, made.stderr);
    return after === commit;
  }

  /** Lets go of the commits last fetched or made before that time, and frees their space. */
  prune(olderThan: Date): Promise<void> {
    return this.objects.prune(olderThan);
  }

  /** Brings in from the user's repository those of the commits that are not here yet. */
  async need(...commits: string[]): Promise<void> {
    for (const commit of commits) {
      if (!(await this.holds(commit))) {
        const fault = this.local ? await this.#copyIn(this.local, commit) : "It is not in the private clone.";
        if (fault)
          throw new Problem(`Commit ${shortCommit(commit)} cannot be read. ${fault}`, "Start a new run with --again.");
      }
      this.#present.add(commit);
    }
  }

  async holds(commit: string): Promise<boolean> {
    if (!this.#present.has(commit) && this.objects.exists && (await this.objects.has(commit)))
      this.#present.add(commit);
    return this.#present.has(commit);
  }

  /** Git's settings as they apply in the user's repository. */
  settings(): Promise<Settings> {
    this.#settings ??= Settings.of(this.local?.gitDir ?? this.gitDir);
    return this.#settings;
  }

  /** Says why not, if the repository has dropped the commit or, being a partial clone, has only some of it. */
  async #copyIn(local: LocalRepo, commit: string): Promise<string | undefined> {
    try {
      await this.objects.fetch(await this.#transport(local.path), commit);
      return undefined;
    } catch (error) {
      if (error instanceof Outage) return error.message;
      throw error;
    }
  }

  async #fetchBase(remote: string, seed: Tip | undefined): Promise<Tip> {
    const from = await this.#transport(remote);
    const { base, commit } = await findBase(from, this.#repo.base);
    if (this.local && seed && !this.objects.hasPacks) await this.#copyIn(this.local, seed.commit);
    const tip = (await this.objects.has(commit)) ? commit : await this.objects.fetch(from, `refs/heads/${base}`);
    await this.objects.keep(tip, `base-${Buffer.from(base).toString("hex")}`);
    this.#present.add(tip);
    return { base, commit: tip };
  }

  /** The base as last fetched, which is all the local copy that a URL has. */
  async #lastBase(): Promise<Tip | undefined> {
    const wanted = this.#repo.base ? Buffer.from(this.#repo.base).toString("hex") : "*";
    const args = ["--count=1", "--sort=-refname", "--format=%(objectname)-%(refname)", `refs/kept/*-base-${wanted}`];
    const [commit, ...name] = (await git(this.gitDir, ["for-each-ref", ...args])).split("-");
    return commit ? { commit, base: Buffer.from(name.at(-1) ?? "", "hex").toString() } : undefined;
  }

  async #transport(target: string): Promise<Transport> {
    const [{ Transport }, settings] = await Promise.all([import("./transport.ts"), this.settings()]);
    await this.objects.create(settings.get("extensions.objectformat"));
    // A stored target has lost its credential, which the user's own setting still has.
    const configured = this.local?.remote(settings)?.url ?? this.#repo.source;
    return new Transport(
      this.gitDir,
      withoutCredentials(configured) === target ? configured : target,
      settings,
      this.#auth,
    );
  }
}
