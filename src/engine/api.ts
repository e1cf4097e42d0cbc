import type * as z from "zod";
import type { EffectRequest } from "../approval/requests.ts";
import type { Block, Line } from "../base/blocks.ts";
import type { Limits, Repo } from "../config/schema.ts";
import type { GitHubReader } from "../github/reader.ts";
import type { Fault } from "../store/records/common.ts";
import type { Decision, EffectResult, ProposalStatus, StoredEffect } from "../store/records/proposal.ts";
import type { Change, ChangeOrigin, Diff, Proof, Snapshot, Start, Tree } from "../workspace/types.ts";
import type { AgentCall, AgentResult } from "./agent-api.ts";
import type { Files } from "./files.ts";

/** A versioned module that says what to do. */
export interface Routine<Options = unknown, Chosen = unknown> {
  name: string;
  /** Raise it when the steps change: another version never resumes a run. */
  version: number;
  description?: string;
  options?: z.ZodType<Options>;
  limits?: Limits;
  /** How long its proposals wait for an answer, unless the config says. Default: 23h. */
  expiresIn?: string;
  /** Makes it one run per key, such as a goal, within a period. */
  key?(options: Options): string | undefined;
  /** The key alone names the run, such as an issue: no period repeats it. */
  oncePerKey?: boolean;
  /**
   * Makes it a queue. It names runs to start, best first, each by the options that give it its key. The loop reads as
   * far as the first that has had no run, and asks afresh for the next. An option named `limit` bounds a scheduled night.
   */
  queue?(look: QueueLook, options: Options): AsyncIterable<object>;
  /** Read-only choosing. `--dry-run` is this alone. */
  select?(look: Look, options: Options): Promise<Report<Chosen>>;
  execute(run: Run<Chosen>, options: Options): Promise<unknown>;
}

/** What a run found. Checks, and what was and was not verified, are added from the records. */
export interface Report<Data = unknown> {
  /** One line: the title of the message. */
  summary: string;
  /** What to read first, such as the updates. */
  blocks?: Block[] | undefined;
  /** What can wait: below the fold in the terminal, in the thread on Slack. */
  details?: Block[] | undefined;
  /** What could not be looked up. */
  unknown?: string[] | undefined;
  /** For scripts, and for later runs. */
  data?: Data;
  /** Tell the owner even though there is nothing to decide. */
  notify?: boolean | undefined;
}

/** What a routine may read. Nothing here changes anything. */
export interface Look {
  readonly repo: Repo;
  readonly start: Start;
  /** The files at the start commit. */
  readonly snapshot: Snapshot;
  /** When the run began; the same on every resume. */
  readonly now: Date;
  /** A person started it, and no schedule. */
  readonly byHand: boolean;
  /** A folder shared by all runs, for answers that can be fetched again. Out of the sandbox's reach. */
  readonly cacheDir: string;
  /** Undefined when the repository is not on GitHub, or there is no token. */
  readonly github: GitHubReader | undefined;
  /** Earlier runs of this routine, or another, on this repository, newest first, read as they are asked for. */
  history(routine?: string): Iterable<PastRun>;
  /** The end of each of a run's logs and transcripts, scrubbed of secrets. */
  logsOf(run: string, characters: number): { name: string; text: string }[];
  /** In `queue` and a dry run: the run that these further options have had, if it stands in the way of another. */
  takenBy(options: object): { id: string; ended: boolean } | undefined;
  /** The repository's pre-push hook, as a command for `run.check`. */
  prePushHook(): Promise<string | undefined>;
  /** Says what is going on, to a person who is watching. */
  progress(text: string): void;
}

export type QueueLook = Pick<Look, "repo" | "github" | "takenBy">;

export interface PastRun {
  id: string;
  startedAt: string;
  startCommit: string | undefined;
  ended: boolean;
  reports: Report[];
  /** `report` is the index, in `reports`, of the one that the proposal showed. */
  proposals: (Outcome & { name: string; report: number; effect: StoredEffect })[];
}

export interface Outcome {
  status: ProposalStatus;
  /** The note of a `revised` or `rejected` proposal, or why it is `stale` or `failed`. */
  note?: string | undefined;
  decision?: Decision | undefined;
  result?: EffectResult | undefined;
  /** What went wrong, if it `failed`. */
  fault?: Fault | undefined;
}

export interface ProposalRequest {
  effect: EffectRequest;
  /** What could still go wrong although the checks passed. */
  risk: string | Line[];
  /** Offers a third answer, Revise, whose dialog shows this hint. Handle `status: "revised"`. */
  revise?: string;
  /** Offers "Approve through to merge", on a pull request that this run goes on to push to and merge. */
  through?: boolean;
  /** Why no grant may decide it, or anything else about its commit. */
  needsPerson?: string | undefined;
  /** Names the rule that approves it without asking. Only bookkeeping and gates can be decided so. */
  policy?: string | undefined;
}

export interface Run<Chosen = unknown> extends Look {
  readonly id: string;
  readonly files: Files;
  /** The routine's `select`, as a step. */
  select(): Promise<Report<Chosen> & { data: Chosen }>;
  /** Does `work` once and saves its result, as JSON. */
  step<T>(name: string, work: () => T | Promise<T>): Promise<T>;
  /** The same run, with `prefix` before the name of each step. */
  scope(prefix: string): Run<Chosen>;
  /** Edits a private worktree and commits it. Undefined if nothing changed. */
  change(
    name: string,
    message: string,
    edit: (tree: Tree) => unknown,
    origin?: ChangeOrigin,
  ): Promise<Change | undefined>;
  /** Installs, then runs the repository's checks (or `commands`) on a change or on `run.start`. */
  check(name: string, on: { commit: string }, commands?: string[]): Promise<Proof>;
  /** Runs a command as `check` does, for a fact and not as proof: a failure is not held against the commit. */
  exitCodeOf(name: string, on: { commit: string }, command: string): Promise<number | undefined>;
  /** Hands work to the configured coding agent, and commits its edits. */
  agent<Answer>(name: string, call: AgentCall<Answer>): Promise<AgentResult<Answer>>;
  /** The commands that `check` runs by default. */
  plannedChecks(name: string): Promise<string[]>;
  /** Looks for secrets in what the commits since the start add. One line per finding, without the secret. */
  scan(name: string, change: { commit: string }): Promise<string[]>;
  /** What differs between two commits of the private clone. Not a step: the answer never changes. */
  diff(from: { commit: string }, to: { commit: string }): Promise<Diff>;
  /** The lines of a commit's text files that hold `text`. Not a step either. */
  search(change: { commit: string }, text: string): Promise<string[]>;
  /** The files of a change, or of any commit in the private clone. */
  snapshotOf(change: { commit: string }): Snapshot;
  /** Names a change as a branch of the private clone, which no one else sees. */
  branch(name: string, branch: string, change: { commit: string }): Promise<void>;
  /** Fetches a branch of the remote, as a step. Undefined if it is gone. */
  fetch(name: string, branch: string): Promise<{ commit: string } | undefined>;
  /** Opens a run of another routine on this repository, unless its period or key has one. The owner's options for it come first. */
  startRun(name: string, routine: string, options: object): Promise<void>;
  /** Saves a report. A proposal shows the latest one. */
  report(report: Report): Promise<void>;
  /** Asks for a decision, and resolves once the effect is applied or will not be. It never resolves after expiry. */
  propose(name: string, request: ProposalRequest): Promise<Outcome>;
  /** Asks the owner for a fact. */
  ask(name: string, question: string): Promise<string>;
  /** Waits, with no deadline, until the owner gives `command`. It resolves to that command's settings. */
  hold(name: string, command: string): Promise<Record<string, unknown>>;
  /** Looks every so often, holding no process between, until `probe` gives a value. Undefined after `deadline`. */
  waitFor<T>(
    name: string,
    probe: () => Promise<T | undefined>,
    timing: { every: string; deadline: string },
  ): Promise<T | undefined>;
}

export function defineRoutine<Options = Record<string, never>, Chosen = unknown>(
  routine: Routine<Options, Chosen>,
): Routine<Options, Chosen> {
  return routine;
}
