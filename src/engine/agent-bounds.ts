// What holds an agent's call in: its shape, the paths that it owns, and its budget.
import * as z from "zod";
import type { Ledger } from "../agents/ledger.ts";
import { ownedBy } from "../agents/ownership.ts";
import { BadInput, Outage, Problem } from "../base/problem.ts";
import { clip } from "../base/text.ts";
import { effort } from "../config/agent.ts";
import type { CallRecord } from "../store/records/agent.ts";

export const callShape = z.object({
  role: z.union([z.literal("read-only"), z.object({ owns: z.array(z.string().min(1)).min(1) })], {
    error: 'must be "read-only", or { owns } with at least one path',
  }),
  prompt: z.string().min(1),
  answer: z.custom((value) => value instanceof z.ZodType, "must be a zod schema"),
  model: z.string().min(1).optional(),
  effort: effort.optional(),
  budget: z.number().optional(),
  continues: z.string().min(1).optional(),
});

/** The run's own limit is not the routine's to raise, so that stays a plain failure. */
export function isOverspent(error: unknown, ledger: Ledger): error is Problem {
  if (!(error instanceof Problem) || error instanceof BadInput || error instanceof Outage) return false;
  const { of, left } = ledger.tightest();
  return of === "call" && (left <= 0 || ledger.read().turns.at(-1)?.ending === "overspent");
}

export function trespass(step: string, role: CallRecord["role"], changed: string[]): Problem | undefined {
  const isOwned = ownedBy(role === "read-only" ? [] : role.owns);
  const outside = changed.filter((file) => !isOwned(file));
  if (outside.length === 0) return undefined;
  const allowed = role === "read-only" ? "it is read-only" : `it owns only ${role.owns.join(", ")}`;
  return new Problem(
    `The agent of step ${step} changed ${clip(outside.join(", "), 500)}, but ${allowed}. Its edits were dropped.`,
    "`sereno logs` has its transcript, and `sereno resume` lets it try afresh.",
  );
}
