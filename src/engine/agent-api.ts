import type * as z from "zod";
import type { Effort } from "../config/agent.ts";
import type { Change, ChangeOrigin } from "../workspace/types.ts";

export type { Effort };

/** One piece of work for a coding agent, in a worktree of its own made from `from` (and `merge`). */
export interface AgentCall<Answer> extends ChangeOrigin {
  /**
   * `owns` holds files, folders or globs from the repository's root. A change outside them fails the step.
   * Calls that work at once in one scope must own disjoint paths.
   */
  role: "read-only" | { owns: string[] };
  prompt: string;
  /** An object. An answer that does not fit goes back to the agent twice, and then fails the step. */
  answer: z.ZodType<Answer>;
  /** Of the commit that holds its edits. */
  message?: string | undefined;
  /** `small`, `middle` (the default), `large`, or a model's own name. The router may move it unless `routed` is false. */
  model?: string | undefined;
  effort?: Effort | undefined;
  routed?: boolean | undefined;
  /** If a cheaper model changes nothing and this holds of its answer, the large one gets a try in the same worktree, unrouted. */
  retryLarge?: ((answer: Answer) => boolean) | undefined;
  /** What the router is asked about. Default: the prompt. */
  work?: string | undefined;
  /** Dollars for this call, within what the run has left. When they run out, it throws `Overspent`. */
  budget?: number | undefined;
  /** The name of an overspent call in this scope. This one goes on from its edits, and counts its spending too. */
  continues?: string | undefined;
}

export interface AgentResult<Answer> {
  answer: Answer;
  /** Undefined if it changed nothing. */
  change: Change | undefined;
  model: string;
  /** Undefined for a model that is none of the three. */
  size: "small" | "middle" | "large" | undefined;
  effort: Effort;
  /** In dollars; null if unknown. */
  cost: number | null;
  /** What counted against the limits: the cost, or an estimate of it. */
  counted: number;
  /** The router judged that the work could change production, move money or lose data. */
  risky: boolean;
}
