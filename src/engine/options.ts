import * as z from "zod";
import { type Locate, validate } from "../base/validate.ts";
import type { Routine } from "./api.ts";

/** Finds a routine by name. The CLI supplies it, since only the CLI knows the built-in ones. */
export type Catalogue = (name: string, place?: string) => Promise<Routine>;

/** As much of a routine as it takes to plan a run. */
export type Outline = Omit<Routine, "execute" | "queue"> & { queue?: Routine["queue"] | boolean };

export function parseOptions(routine: Outline, given: Record<string, unknown>, locate: Locate): unknown {
  const schema: z.ZodType = routine.options ?? z.object({});
  // A misspelt option must not pass for an absent one.
  const strict = schema instanceof z.ZodObject && !schema.def.catchall ? schema.strict() : schema;
  return validate(
    strict,
    given,
    locate,
    `Correct that option of the ${routine.name} routine, in sereno.yaml or with --set KEY=VALUE.`,
  );
}
