import type { Repo } from "../config/schema.ts";
import type { Change, ChangeOrigin, Check, Proof, Snapshot, Start, Tree } from "./types.ts";

export interface GitAuth {
  /** The token is sent only to https remotes on this host (and to loopback http ones), never stored or put in argv. */
  host: string;
  token: string;
}

/** clone.ts: the private bare clone in `<repoDir>/clone.git`. Many processes may use it at once. */
export declare class Clone {
  constructor(repoDir: string, repo: Repo, auth?: GitAuth);
  readonly gitDir: string;
  /** Fetches the base. With `allowStale`, an unreachable remote gives the local copy; else an Outage. */
  start(options: { allowStale: boolean }): Promise<Start>;
  /** Fetches a branch from `start.remote`, or from the local repository if the start came from there. */
  fetchBranch(start: Start, branch: string): Promise<string | undefined>;
  snapshot(commit: string): Snapshot;
  /** Cut at `maxBytes`. */
  diff(from: string, to: string, maxBytes?: number): Promise<string>;
  changedFiles(from: string, to: string): Promise<string[]>;
  isAncestor(ancestor: string, commit: string): Promise<boolean>;
  /** `target` is a URL or path. Undefined if the branch is absent. */
  branchTip(target: string, branch: string): Promise<string | undefined>;
  /** Compare-and-swap; `expected` undefined means create only. False if the branch is somewhere else. */
  push(target: string, commit: string, branch: string, expected?: string): Promise<boolean>;
  /** Create-only, in the user's local repository (in the clone itself if the source is a URL). Runs no hook. */
  createLocalBranch(commit: string, branch: string): Promise<boolean>;
}

export interface WorkspaceOptions {
  clone: Clone;
  repo: Repo;
  start: Start;
  /** sereno's home, hidden from the sandbox. */
  home: string;
  /** This run's own folder for worktrees. The engine deletes it. */
  workDir: string;
  /** Package managers at their named versions, shared by all repositories; the sandbox may only read it. */
  toolsDir: string;
  /** The repository's own cache, writable in the sandbox. */
  cacheDir: string;
  logDir: string;
  /** Holds a home-wide named resource while `work` runs. */
  withResource<T>(name: string, work: () => Promise<T>): Promise<T>;
  progress(text: string): void;
}

/** workspace.ts: the worktrees and sandbox of one run. Calls may overlap. Each is safe to repeat after a kill. */
export declare class Workspace {
  constructor(options: WorkspaceOptions);
  /** The same parent, tree, author and message give the same commit, on a later night too. */
  change(
    name: string,
    message: string,
    edit: (tree: Tree) => unknown,
    origin?: ChangeOrigin,
  ): Promise<Change | undefined>;
  /** `record` is called as each command starts and again as it ends, with the same `log`. */
  check(name: string, commit: string, record: (check: Check) => void, commands?: string[]): Promise<Proof>;
  /** The files changed so far in worktrees left in `workDir` by a killed run. Writes nothing. */
  unsavedFiles(): Promise<string[]>;
  close(): Promise<void>;
}

/** secrets.ts: one line per finding in what the commits add, naming file, line and rule but never the secret. */
export declare function scanForSecrets(clone: Clone, from: string, to: string): Promise<string[]>;

/** process.ts: a process group that dies with this process, even on kill -9. */
export declare function spawnGroup(
  file: string,
  args: string[],
  options: {
    cwd: string;
    env: NodeJS.ProcessEnv;
    /** Appended to, capped (head and tail kept) and scrubbed. */
    log?: string;
    input?: string;
    /** Open files (locks) for the child to hold. */
    keepFds?: number[];
    /** Kills the group. */
    signal?: AbortSignal;
  },
): Promise<{ exitCode: number | null; output: string }>;
