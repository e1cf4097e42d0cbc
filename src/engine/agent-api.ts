import type * as z from "zod";
import type { Change, ChangeOrigin } from "../workspace/types.ts";

export type Effort = "low" | "medium" | "high" | "xhigh" | "max";

/** One piece of work for a coding agent, in a worktree of its own made from `from` (and `merge`). */
export interface AgentCall<Answer> extends ChangeOrigin {
  /** `owns` holds globs from the repository's root. A change outside them fails the step. */
  role: "read-only" | { owns: string[] };
  prompt: string;
  answer: z.ZodType<Answer>;
  /** Of the commit that holds its edits. */
  message?: string | undefined;
  /** `small`, `middle`, `large`, or a model's own name. The router may move it unless `routed` is false. */
  model?: string | undefined;
  effort?: Effort | undefined;
  routed?: boolean | undefined;
  /** What the router is asked about. Default: the prompt. */
  work?: string | undefined;
  /** Dollars for this call, within what the run has left. */
  budget?: number | undefined;
}

export interface AgentResult<Answer> {
  answer: Answer;
  /** Undefined if it changed nothing. */
  change: Change | undefined;
  model: string;
  effort: Effort;
  /** In dollars; null if unknown. */
  cost: number | null;
  /** The router judged that the work could change production, move money or lose data. */
  risky: boolean;
}
