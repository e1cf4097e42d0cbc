import type { Block, Change, Effort, Line, Proof } from "../../src/index.ts";
import type { Claim } from "./answers.ts";

/** What must hold when the work is done. With a `check`, that command proves it. */
export type Criterion = string | { text: string; check?: string | undefined };

export interface ModelChoice {
  /** `small`, `middle`, `large`, or a model's own name. */
  model?: string | undefined;
  effort?: Effort | undefined;
  /** False keeps the router from moving them. */
  routed?: boolean | undefined;
}

export interface Brief extends ModelChoice {
  goal: string;
  /** Default: the goal itself. */
  criteria?: Criterion[] | undefined;
  /** When the agents should stop. */
  stop?: string | undefined;
  /** What else every agent should know: an issue's comments, a design, a failing log. */
  background?: string | undefined;
  /** Build on this commit instead of the start commit. The result is one commit on top of it. */
  from?: { commit: string } | undefined;
  /** Merge this commit in first. The worker resolves the conflicts, and there is no exploring. */
  merge?: { commit: string } | undefined;
  /** What to do to `from`: a revision's note, or review comments. */
  note?: string | undefined;
  /** The claims of the build that this one revises. With them, the whole change since the start is judged afresh. */
  revises?: Claim[] | undefined;
  /** The commit's message. Default: the goal's first line. */
  message?: string | undefined;
  /** Whether an explorer divides the work first. Default: yes, unless there is a `note`, `merge` or `owns`. */
  explore?: boolean | undefined;
  /** The paths of the one worker, when nothing is explored. Default: all. */
  owns?: string[] | undefined;
  /** Dollars for all its agents together, within the run's limit. */
  budget?: number | undefined;
  /** False leaves the review out. Default: the workers' model and effort. */
  reviewer?: ModelChoice | false | undefined;
  /** Commands to run after the repository's own checks. */
  checks?: string[] | undefined;
  /** How often a failed gate or a refusal goes back to the worker. Default: 2. */
  retries?: number | undefined;
  /** A worker on a cheaper model that ends with neither a change nor a question is tried once more, on the large one. */
  retryLarge?: boolean | undefined;
  /** `ask` (the default) waits for the owner's answer. `return` ends with the question, and no change. */
  questions?: "ask" | "return" | undefined;
  /** One question more than this fails the build for good. Default: 5. */
  mostQuestions?: number | undefined;
}

export interface GateFailure {
  gate: "conflicts" | "secrets" | "format" | "answer" | "setup" | "lint" | "tests";
  /** The command, if the gate is one. */
  command?: string | undefined;
  lines: string;
}

export interface Review {
  approved: boolean;
  summary: string;
  findings: string[];
  model: string;
  effort: Effort;
}

/** Computed from the diff and from exit codes. */
export interface CriterionState {
  text: string;
  status: "verified" | "implemented" | "not-implemented";
  /** The changed files that serve it. */
  files: string[];
  /** The command that verified it. */
  check: string | undefined;
}

export interface Built {
  /**
   * `built`: every gate passed, and the reviewer approved. `refused`: every gate passed, but the reviewer still objects.
   * `failed`: a gate still fails. `unchanged` and `question` have no change.
   */
  status: "built" | "refused" | "failed" | "unchanged" | "question";
  /** One line, from the records. */
  summary: string;
  change: Change | undefined;
  question: string | undefined;
  /** What the owner was asked on the way, and said. */
  answers: { question: string; answer: string }[];
  /** The workers' own account. It proves nothing. */
  said: string;
  claims: Claim[];
  proof: Proof | undefined;
  failure: GateFailure | undefined;
  review: Review | undefined;
  criteria: CriterionState[];
  /** For `run.propose`. */
  risks: Line[];
  /** The router judged that the work could change production, move money or lose data. */
  risky: boolean;
  /** For `run.propose`: work that the reviewer refused is for no grant to decide. */
  needsPerson: string | undefined;
  /** In dollars; null if unknown. */
  cost: number | null;
  /** What counted against the limits: the cost, or an estimate of it. */
  counted: number;
  /** The handoff, for `run.report`. */
  blocks: Block[];
  details: Block[];
}

export function criteriaOf({ goal, criteria }: Brief): Exclude<Criterion, string>[] {
  return (criteria?.length ? criteria : [goal]).map((item) => (typeof item === "string" ? { text: item } : item));
}
