import * as z from "zod";

export const moment = z.iso.datetime();
export const commit = z.string().regex(/^[0-9a-f]{40,64}$/);

export const fault = z.object({ message: z.string(), remedy: z.string(), code: z.string().optional() });

/** Tries that outlive a process. */
export const tries = z.object({
  attempts: z.int(),
  /** Saved before the first try: from then on its outcome may be unknown. */
  firstTriedAt: moment.optional(),
  failedAt: moment.optional(),
  nextAt: moment.optional(),
  error: fault.optional(),
});

export type Fault = z.infer<typeof fault>;
export type Tries = z.infer<typeof tries>;
