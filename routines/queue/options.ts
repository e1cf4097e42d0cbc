import * as z from "zod";
import { duration, oneOrMany } from "../../src/index.ts";

const text = z.string().trim().min(1);
/** GitHub reads a comma in its label filter as "and". */
const label = text.max(50).refine((name) => !name.includes(","), "cannot hold a comma");

export const queueOptions = z.object({
  labels: z
    .strictObject({
      ready: label.default("ready-for-agent"),
      critical: label.default("critical"),
      needsInfo: label.default("needs-info"),
    })
    .prefault({}),
  /** Logins whose approval a merge waits for. Their words reach the agents, as a collaborator's do. Default: whoever reviews it. */
  reviewers: oneOrMany(text).optional(),
  /** How often a pull request is repaired or answered. */
  rounds: z.int().min(0).max(20).default(5),
  /** How many issues a scheduled night takes. */
  limit: z.int().min(1).default(10),
  poll: duration.default("1m"),
  /** How long a pull request may wait for CI and its reviewers. */
  patience: duration.default("3d"),
  merge: z.enum(["squash", "merge", "rebase"]).default("squash"),
  /** After how many merged pull requests it starts a retro. */
  retro: z.union([z.int().min(2).max(50), z.literal(["off", false])]).default(10),
  /** Set by the queue for each run: the issue, and the labelling that is its authority. */
  take: z.strictObject({ issue: z.int(), labelling: z.string() }).optional(),
});

export type Options = z.infer<typeof queueOptions>;
export type Take = NonNullable<Options["take"]>;
