import type { Problem } from "../base/problem.ts";

/** A remedy as init and doctor give it: they have no run to resume. */
export function remedyOf({ remedy }: Problem): string {
  return remedy.replace(/[,.] then run `sereno resume`/i, "");
}
