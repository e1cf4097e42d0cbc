import * as z from "zod";

/** Plain strings are always shown as text, whoever wrote them. */
const span = z.union([
  z.string(),
  z.strictObject({ code: z.string() }),
  z.strictObject({ strong: z.string() }),
  z.strictObject({ text: z.string(), url: z.string() }),
  z.strictObject({ time: z.iso.datetime() }),
  z.strictObject({ member: z.string(), name: z.string().optional() }),
]);
export const line = z.union([span, z.array(span)]);

export const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("heading"), text: z.string() }),
  z.object({ type: z.literal("text"), text: line }),
  z.object({ type: z.literal("list"), title: z.string(), items: z.array(line) }),
  z.object({ type: z.literal("facts"), facts: z.array(z.tuple([z.string(), line])) }),
  z.object({ type: z.literal("code"), title: z.string(), text: z.string() }),
]);

export type Span = z.infer<typeof span>;
export type Line = z.infer<typeof line>;
/** What reports are written in, and what the terminal, Markdown, Slack and HTML views render. */
export type Block = z.infer<typeof block>;

/** A titled list, or nothing when it would be empty. */
export function list(title: string, items: Line[]): Block[] {
  return items.length > 0 ? [{ type: "list", title, items }] : [];
}

export function spansOf(line: Line): Span[] {
  return Array.isArray(line) ? line : [line];
}
