// The owner's part in a test.
import * as z from "zod";
import { validate } from "../base/validate.ts";
import type { Decision, Proposal } from "../store/records/proposal.ts";

/** `ignore` lets the deadline pass. */
export type Reply = "approve" | "reject" | "ignore" | { reject: string } | { revise: string } | { answer: string };

export interface Script {
  /** By the name of the proposal or question, scope included. A function can act first, such as commit to the base. */
  replies?: Record<string, Reply | ((proposal: Proposal) => Reply | Promise<Reply>)>;
  /** By the name of a `run.hold`: the settings that release it. */
  holds?: Record<string, Record<string, unknown>>;
}

const FORMS = 'must be "approve", "reject", "ignore", { reject: note }, { revise: note } or { answer: text }';

const said = z.union(
  [
    z.literal("ignore"),
    z.enum(["approve", "reject"]).transform((verdict) => ({ verdict })),
    z.strictObject({ reject: z.string() }).transform(({ reject }) => ({ verdict: "reject" as const, note: reject })),
    z.strictObject({ revise: z.string() }).transform(({ revise }) => ({ verdict: "revise" as const, note: revise })),
    z.strictObject({ answer: z.string() }).transform(({ answer }) => ({ verdict: "answer" as const, note: answer })),
  ],
  { error: FORMS },
);

/** Undefined if the script has nothing for it. */
export async function replyTo(
  { replies = {} }: Script,
  proposal: Proposal,
): Promise<Pick<Decision, "verdict" | "note"> | "ignore" | undefined> {
  if (!Object.hasOwn(replies, proposal.name)) return undefined;
  const reply = replies[proposal.name];
  const given = typeof reply === "function" ? await reply(proposal) : reply;
  return validate(said, given, () => `The reply to "${proposal.name}"`, "Correct the test.");
}
