import * as z from "zod";
import { fault } from "./common.ts";

/** What a list of runs needs of a checkpoint. Checking the rest would take most of the list's time. */
export const listing = z.object({
  id: z.string(),
  routine: z.string(),
  repo: z.object({ name: z.string() }),
  owner: z.string(),
  createdAt: z.string(),
  missed: z.array(z.string()),
  waiting: z.object({ since: z.string() }).optional(),
  ending: z.object({ status: z.enum(["done", "failed", "closed"]), why: fault.optional() }).optional(),
});

export type Listing = z.infer<typeof listing>;
