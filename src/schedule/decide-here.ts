import { recordDecision } from "../approval/decide.ts";
import { timestamp } from "../base/time.ts";
import type { Context } from "../store/home.ts";
import type { Decision, Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { hearReplies } from "./answers.ts";
import { ownerOf } from "./start.ts";

export type Said = Pick<Decision, "verdict" | "note" | "through"> & { via: "cli" | "web" };

/** A decision by the person at this machine, on the effect whose digest they were shown. It may be Refused. */
export async function decideHere(
  context: Context,
  run: RunStore,
  { name, digest }: Pick<Proposal, "name" | "digest">,
  said: Said,
): Promise<void> {
  const decision: Decision = { ...said, by: await ownerOf(context), at: timestamp(), digest };
  await hearReplies(context, run);
  recordDecision(context, run, name, decision);
}
