import * as z from "zod";
import { moment } from "./common.ts";

const grant = z.object({
  id: z.string(),
  by: z.string(),
  /** A Slack member's name, where `by` is an ID. */
  name: z.string().optional(),
  createdAt: moment,
  routine: z.string(),
  repo: z.object({ name: z.string(), identity: z.string() }),
  /** Only this run, and the pull request of this proposal of it. */
  only: z.object({ run: z.string(), proposal: z.string() }).optional(),
  effects: z.array(z.string()),
  until: moment,
  max: z.int(),
  uses: z.array(z.object({ run: z.string(), proposal: z.string(), at: moment })),
  revoked: z.object({ by: z.string(), at: moment }).optional(),
});

export const grants = z.array(grant);
export type Grant = z.infer<typeof grant>;
