import type { Problem } from "../base/problem.ts";
import type { AgentSettings, Effort } from "../config/agent.ts";
import type { Secrets } from "../config/secrets.ts";
import type { Choice } from "../store/records/agent.ts";
import type { SandboxResult } from "../workspace/sandbox.ts";
import type { RunOptions } from "../workspace/shell.ts";

export const SIZES = ["small", "middle", "large"] as const;
export type Size = (typeof SIZES)[number];
export type Models = Record<Size, string>;

export interface Setup {
  settings: AgentSettings;
  secrets: Secrets;
  /** What a relative path in the settings starts from. */
  home: string;
}

/** One start of an agent's program, and what it may ask of the runner. */
export interface Turn {
  step: string;
  prompt: string;
  /** Why it is started again. An agent that still has its session needs only this. */
  note: string | undefined;
  session: string | undefined;
  /** JSON Schema of the answer. */
  schema: object;
  model: string;
  effort: Effort;
  isReadOnly: boolean;
  isConfined: boolean;
  /** The worktree's root. */
  root: string;
  /** The call's own folder, which outlasts a kill. */
  folder: string;
  /** Dollars left, now. Infinity if there is no limit. */
  allowance(): number;
  run(argv: string[], options: RunOptions): Promise<SandboxResult>;
  onSession(id: string): void;
  onSpend(estimate: number): void;
  /** Undefined if sub-agents keep the model that they are given. */
  routeSubAgent: ((task: string, work: string) => Promise<Choice | undefined>) | undefined;
}

export type Ending =
  | { kind: "answered"; text: string }
  | { kind: "limited"; resetsAt: number | undefined }
  | { kind: "overspent" }
  | { kind: "failed"; problem: Problem };

export interface TurnResult {
  ending: Ending;
  /** Dollars, over the whole session if the turn named one. Null if unknown. */
  cost: number | null;
  used?: string[];
}

/** All that sereno needs of a coding agent. */
export interface Driver {
  name: string;
  /** The program, and how it logs in. */
  about: string;
  models: Models;
  take(turn: Turn): Promise<TurnResult>;
  /** The dollars that a killed turn had noted in its folder. */
  costSoFar?(folder: string): Promise<number | null>;
}

export function wholePrompt({ prompt, note }: Turn): string {
  return note ? `${prompt}\n\n${note}` : prompt;
}
