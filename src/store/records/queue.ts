import * as z from "zod";
import { repo } from "../../config/schema.ts";
import { fault, moment } from "./common.ts";

/** One spell of taking a routine's keyed runs: a `sereno queue`, or one scheduled night. */
const queue = z.object({
  id: z.string(),
  routine: z.string(),
  repo,
  options: z.record(z.string(), z.unknown()),
  owner: z.string(),
  trigger: z.enum(["schedule", "hand"]),
  period: z.string().optional(),
  /** The schedule that gave the period, and when it fired. */
  due: z.object({ cron: z.string(), timezone: z.string(), firesAt: moment }).optional(),
  /** Periods passed over since the queue before, until the owner has been told. */
  missed: z.array(z.string()).optional(),
  createdAt: moment,
  limit: z.int().optional(),
  forever: z.boolean(),
  /** It holds this slot for as long as the slot's lock is held. */
  slot: z.int().optional(),
  taken: z.int(),
  /** Those that it took and has not yet seen end. */
  runs: z.array(z.string()),
  /** In a row. */
  failures: z.int(),
  /** Those of them whose notices wait to see whether the row stops the queue. */
  untold: z.array(z.string()).default([]),
  /** When it last found nothing to take. */
  idleSince: moment.optional(),
  /** The outage that kept it from looking then. */
  trouble: fault.optional(),
  asked: z.enum(["stop", "restart"]).optional(),
  /** Why it takes no more, when the ground has failed. */
  halted: fault.optional(),
  endedAt: moment.optional(),
});

export const queues = z.array(queue);
export type Queue = z.infer<typeof queue>;
