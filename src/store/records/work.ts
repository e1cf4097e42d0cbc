import * as z from "zod";
import { block } from "../../base/blocks.ts";
import { commit, fault, moment } from "./common.ts";

const step = z.object({
  name: z.string(),
  kind: z.enum(["step", "select", "change", "check", "wait", "agent"]),
  startedAt: moment,
  /** Absent while the step is in flight, and after a kill. */
  endedAt: moment.optional(),
  result: z.unknown().optional(),
  /** `overspent` is the dollars used by an agent's call that ran out of its own budget. */
  error: fault.extend({ isBadInput: z.boolean(), overspent: z.number().optional() }).optional(),
});

const check = z.object({
  stage: z.enum(["setup", "check"]),
  command: z.string(),
  commit,
  exitCode: z.int().nullable(),
  startedAt: moment,
  durationMs: z.number().nullable(),
  log: z.string(),
});

/** The result of a `check` step. */
export const proof = z.object({
  commit,
  passed: z.boolean(),
  checks: z.array(check),
  planned: z.array(z.string()),
  notes: z.array(z.string()).default([]),
  failure: z.object({ stage: check.shape.stage, command: z.string(), lines: z.string() }).optional(),
});

/** The result of a `change` step that changed something. */
export const change = z.object({
  commit,
  message: z.string(),
  base: commit.optional(),
  files: z.array(z.string()),
  added: z.int(),
  removed: z.int(),
  conflicts: z.array(z.string()),
});

/** Of the result of an `agent` step, the part that views need. */
export const agentResult = z.object({ change: change.optional() });

export const work = z.object({ steps: z.array(step), checks: z.array(check) });

export const report = z.object({
  summary: z.string().min(1),
  blocks: z.array(block).optional(),
  details: z.array(block).optional(),
  unknown: z.array(z.string()).optional(),
  data: z.unknown().optional(),
  notify: z.boolean().optional(),
});

export const storedReport = report.extend({ at: moment });

export type Step = z.infer<typeof step>;
export type Work = z.infer<typeof work>;
export type StoredProof = z.infer<typeof proof>;
export type StoredReport = z.infer<typeof storedReport>;
