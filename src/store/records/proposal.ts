import * as z from "zod";
import { line } from "../../base/blocks.ts";
import { commit, moment, tries } from "./common.ts";

/** The fields that views rely on. Each kind's whole schema is in the table of effects. */
const effect = z.looseObject({
  kind: z.string(),
  repository: z.string(),
  branch: z.string().optional(),
  base: z.string().optional(),
  commit: commit.optional(),
});

const decision = z.object({
  verdict: z.enum(["approve", "reject", "revise", "answer"]),
  by: z.string(),
  /** A Slack member's name, where `by` is an ID. */
  name: z.string().optional(),
  via: z.enum(["slack", "reply", "cli", "web", "grant", "policy"]),
  at: moment,
  note: z.string().optional(),
  /** The id of the grant that made it. */
  grant: z.string().optional(),
  /** It also grants that pull request's later pushes and its merge. */
  through: z.boolean().optional(),
  /** Of the effect that was shown. */
  digest: z.string(),
});

const result = z.object({
  url: z.string().optional(),
  number: z.int().optional(),
  branch: z.string().optional(),
  commit: commit.optional(),
  numbers: z.array(z.int()).optional(),
});

const status = z.enum([
  "pending",
  "approved",
  "applied",
  "failed",
  "rejected",
  "revised",
  "expired",
  "stale",
  "withdrawn",
]);

/** A question is a proposal whose effect is of kind `answer`. */
const proposal = z.object({
  name: z.string(),
  status,
  effect,
  digest: z.string(),
  /** The effect in a person's words. */
  description: z.string(),
  risk: z.array(line),
  /** The hint in the Revise dialog, if that answer is offered. */
  revise: z.string().optional(),
  /** "Approve through to merge" is offered. */
  through: z.boolean().optional(),
  /** The id of the grant that "Approve through to merge" gave. */
  gave: z.string().optional(),
  /** The routine's reason why no grant may decide it, or anything else about its commit. */
  needsPerson: z.string().optional(),
  /** Why a person must decide, although there is a grant. */
  ungranted: z.string().optional(),
  /** Which report it shows, from 0; -1 if there was none. */
  report: z.int(),
  createdAt: moment,
  deadline: moment,
  decision: decision.optional(),
  applying: tries.extend({ pushed: z.boolean().optional() }).optional(),
  result: result.optional(),
  /** Why it is stale, failed or withdrawn, or what an applied effect left out. */
  reason: z.string().optional(),
  settledAt: moment.optional(),
});

export const proposals = z.array(proposal);

export type StoredEffect = z.infer<typeof effect>;
export type Decision = z.infer<typeof decision>;
export type EffectResult = z.infer<typeof result>;
export type ProposalStatus = z.infer<typeof status>;
export type Proposal = z.infer<typeof proposal>;

export function isSettled({ status }: Pick<Proposal, "status">): boolean {
  return status !== "pending" && status !== "approved";
}

export function isQuestion({ effect }: Pick<Proposal, "effect">): boolean {
  return effect.kind === "answer";
}

/** Done on a policy's word, and of no interest unless it goes wrong. */
export function isBookkeeping({ effect, decision }: Pick<Proposal, "effect" | "decision">): boolean {
  return decision?.via === "policy" && ["assign", "comment", "label"].includes(effect.kind);
}

export function wentUnanswered({ status }: Pick<Proposal, "status">): boolean {
  return status === "expired" || status === "withdrawn";
}

export function verdictsOf(proposal: Proposal): Decision["verdict"][] {
  if (isQuestion(proposal)) return ["answer"];
  return proposal.revise === undefined ? ["approve", "reject"] : ["approve", "reject", "revise"];
}
