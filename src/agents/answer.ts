import * as z from "zod";
import { jsonIn } from "../base/lenient.ts";
import { Problem } from "../base/problem.ts";
import { scrubbedJson } from "../base/scrub.ts";
import { clip } from "../base/text.ts";

/** Draft 7 with no `$schema`, which is what Claude Code takes. */
export function jsonSchemaOf(answer: z.ZodType): object {
  const { $schema: _, ...schema } = z.toJSONSchema(answer, { target: "draft-7", unrepresentable: "any" });
  if (schema.type !== "object") throw new Problem("An agent's answer must be a z.object.", "Correct the routine.");
  return schema;
}

/** The answer is the whole text, or else its last line. Only the runner's own validation counts. */
export function readAnswer<T>(schema: z.ZodType<T>, text: string): { answer: T } | { fault: string } {
  const whole = text.trim();
  const value = jsonIn(whole) ?? jsonIn(whole.slice(whole.lastIndexOf("\n") + 1));
  if (value === undefined) return { fault: whole ? `It is not JSON: ${clip(whole, 200)}` : "There was no answer." };
  const clean = scrubbedJson(value);
  const parsed = schema.safeParse(JSON.parse(clean));
  if (parsed.success) return { answer: parsed.data };
  // Codex must give every key, so it gives null for one that it would leave out.
  const lenient = schema.safeParse(JSON.parse(clean, (_key, item: unknown) => item ?? undefined));
  return lenient.success ? { answer: lenient.data } : { fault: clip(z.prettifyError(parsed.error), 2_000) };
}
