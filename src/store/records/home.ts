import * as z from "zod";
import { moment } from "./common.ts";

export const FORMAT = 1;
export const format = z.object({ format: z.int().min(1) });

/** The latest runs of one routine on one repository, oldest first. */
export const series = z.array(
  z.object({
    id: z.string(),
    period: z.string().optional(),
    key: z.string().optional(),
    createdAt: moment,
    trigger: z.enum(["schedule", "hand"]),
    /** The schedule that gave the period, and when that slot fired. */
    slot: z.object({ cron: z.string(), timezone: z.string(), firesAt: moment }).optional(),
    successor: z.int(),
  }),
);

/** With no `repo`, a pause covers them all. */
export const pauses = z.array(z.object({ repo: z.string().optional(), from: moment, until: moment, by: z.string() }));

/** The latest presses of a test message's button. Slack may give one to `serve`, while `init` is waiting for it. */
export const presses = z.array(z.object({ key: z.string(), by: z.string(), name: z.string().optional() }));

export type Press = z.infer<typeof presses>[number];
export type SeriesEntry = z.infer<typeof series>[number];
export type Pause = z.infer<typeof pauses>[number];
