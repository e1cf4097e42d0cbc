import { createJiti } from "jiti";
import * as z from "zod";
import { asProblem, BadInput } from "../base/problem.ts";
import { validate } from "../base/validate.ts";
import { limits } from "../config/schema.ts";
import type { Routine } from "../engine/api.ts";
import * as sereno from "../index.ts";

const callable = z.custom((value) => typeof value === "function", "must be a function");
const REMEDY = "Correct the routine. docs/routines.md shows a whole one.";

/** TypeScript with no build step. `sereno` and `zod` are this program's own, so the home needs no node_modules. */
export async function loadUserRoutine(file: string, name: string): Promise<Routine> {
  const jiti = createJiti(file, {
    virtualModules: { sereno, zod: { ...sereno.z, z: sereno.z, default: sereno.z } },
    moduleCache: false,
    fsCache: false,
  });
  const routine = await jiti.import(file, { default: true }).catch((error: unknown) => {
    throw new BadInput(`${file} could not be loaded: ${asProblem(error).message.split("\nRequire stack")[0]}`, REMEDY);
  });
  const shape = z.object({
    name: z.literal(name, `must be "${name}", like its file, in the default export`),
    version: z.int().min(1),
    limits: limits.optional(),
    expiresIn: sereno.duration.optional(),
    key: callable.optional(),
    queue: callable.optional(),
    select: callable.optional(),
    execute: callable,
  });
  validate(shape, routine, () => file, REMEDY);
  return routine as Routine;
}
