import type { Repo } from "../config/schema.ts";
import type { Clone } from "./clone.ts";

/** Where a run begins. */
export interface Start {
  commit: string;
  /** The branch it is the tip of. */
  base: string;
  /** `remote` is freshly fetched; the others are the local copy of the branch, with the reason. */
  from: "remote" | "no-remote" | "unreachable";
  /** The URL or path that a push goes to. It holds no credential. */
  remote?: string | undefined;
}

/** The files of one commit, read without a checkout. Paths are from the repository's root. */
export interface Snapshot {
  readonly commit: string;
  list(): Promise<string[]>;
  read(path: string): Promise<Buffer | undefined>;
}

export interface ExecOptions {
  /** Return a failure's exit code instead of throwing. */
  allowFailure?: boolean;
}

export interface SpawnOptions extends ExecOptions {
  /** How it is named in progress, errors and check records. Default: the command line. */
  label?: string;
  /** Added to the allow-listed environment. */
  env?: Record<string, string>;
  /** The only hosts (`name` or `name:port`) it may reach. Default: the repository's `sandbox.hosts`. */
  hosts?: string[];
  /** The user's upstream proxy, through which those hosts are reached. */
  proxy?: string | undefined;
  /** Host names that are reached without it. */
  noProxy?: string[] | undefined;
  /** Paths it may read besides the usual ones. */
  read?: string[];
}

export interface ExecResult {
  exitCode: number;
  /** The end of the output, scrubbed of secrets. */
  output: string;
}

/** A private worktree. Paths are from its root, and none can lead outside it, even through a link. */
export interface Tree {
  readonly path: string;
  /** The repository's own cache, writable in the sandbox. */
  readonly cacheDir: string;
  /** Files that a merge left with conflict markers. */
  readonly conflicts: string[];
  read(path: string): Promise<Buffer | undefined>;
  write(path: string, content: string | Uint8Array): Promise<void>;
  /** Runs a shell line in the sandbox, in the project's folder, with its dependencies installed. */
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
  /** Runs a program in the sandbox, in the project's folder, with no shell line and nothing installed first. */
  spawn(argv: string[], options?: SpawnOptions): Promise<ExecResult>;
}

/** A commit in the private clone. */
export interface Change {
  commit: string;
  message: string;
  /** The later commit of the base that it has merged in, if it has. What came with that is no part of it. */
  base?: string | undefined;
  /** Files, and lines added and removed, against `base` or else the start commit. */
  files: string[];
  added: number;
  removed: number;
  /** Files that still hold conflict markers. A change with any cannot be proposed. */
  conflicts: string[];
}

export interface ChangeOrigin {
  /** Build on this commit instead of the start commit. */
  from?: { commit: string } | undefined;
  /** Merge this commit in before the edit. */
  merge?: { commit: string } | undefined;
  /** The new commit's parents, in place of those two: it keeps their files and drops their history. */
  parents?: { commit: string }[] | undefined;
}

/** What differs between two commits. A long patch is cut short. */
export interface Diff {
  files: { path: string; status: "added" | "edited" | "deleted" }[];
  patch: string;
}

/** A command on a named commit. `exitCode` is null until it ends, and stays so if it is killed. */
export interface Check {
  /** Installing and the owner's `setup` come before the checks proper. */
  stage: "setup" | "check";
  command: string;
  commit: string;
  exitCode: number | null;
  startedAt: string;
  durationMs: number | null;
  /** A file name in the run's logs folder. */
  log: string;
}

/** What the checks showed about one commit. They stop at the first failure. */
export interface Proof {
  commit: string;
  passed: boolean;
  checks: Check[];
  /** Every check that was due, run or not. Empty when the repository has none. */
  planned: string[];
  /** The command that failed, and the lines of its output that say why. */
  failure?: { stage: Check["stage"]; command: string; lines: string } | undefined;
  /** How the checks' surroundings fell short: another Node than the one named, hosts that the sandbox refused. */
  notes: string[];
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
