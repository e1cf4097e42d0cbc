import * as z from "zod";
import { effort } from "../../config/agent.ts";
import { moment } from "./common.ts";

const choice = z.object({
  model: z.string(),
  effort,
  reason: z.string(),
  risky: z.boolean(),
  /** There is a router, and it gave no answer, so the risk is unknown. */
  unjudged: z.boolean().optional(),
});

/** One start of the agent's program. It is saved before that, so that a kill cannot hide it. */
const turn = z.object({
  startedAt: moment,
  /** Null while it works, and after a kill. */
  durationMs: z.number().nullable(),
  ending: z.enum(["answered", "bad-answer", "limited", "overspent", "timed-out", "failed", "interrupted"]).optional(),
  /** Dollars, as the agent reported them. Null if it did not. */
  cost: z.number().nullable(),
  /** Dollars, from the tokens seen so far. It counts against the limits while the cost is unknown. */
  estimate: z.number(),
  session: z.string().optional(),
  /** A file name in the run's logs folder. */
  transcript: z.string(),
});

const call = choice.extend({
  step: z.string(),
  agent: z.string(),
  role: z.union([z.literal("read-only"), z.object({ owns: z.array(z.string()) })]),
  /** The models that the agent says it used. */
  used: z.array(z.string()),
  subAgents: z.array(choice.extend({ task: z.string() })),
  turns: z.array(turn),
  /** Where an unfinished call goes on from: its session, and the git tree of its edits. */
  session: z.string().optional(),
  draft: z.string().optional(),
});

export const agentCalls = z.array(call);

export type Choice = z.infer<typeof choice>;
export type TurnRecord = z.infer<typeof turn>;
export type CallRecord = z.infer<typeof call>;

/** In dollars; null if any part of it is unknown. */
export function costOf(turns: TurnRecord[]): number | null {
  return turns.some(({ cost }) => cost === null) ? null : countedOf(turns);
}

/** What counts against a money limit. */
export function countedOf(turns: TurnRecord[]): number {
  return Number(turns.reduce((sum, { cost, estimate }) => sum + (cost ?? estimate), 0).toFixed(6));
}
