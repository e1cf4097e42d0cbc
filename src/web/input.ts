// What a browser sends, held to a schema.
import * as z from "zod";
import { BadInput } from "../base/problem.ts";
import { validate } from "../base/validate.ts";

export const LARGEST_BODY = 64 * 1024;

export class NotFound extends BadInput {
  constructor(message: string) {
    super(message, "The inbox and the calendar link to the runs.");
  }
}

export class TooLarge extends BadInput {}

const decision = z.object({
  name: z.string(),
  digest: z.string(),
  verdict: z.enum(["approve", "reject", "revise", "answer"]),
  through: z.stringbool().optional(),
  // Browsers send a text box's line ends as CRLF.
  note: z
    .string()
    .optional()
    .transform((note) => note?.replaceAll("\r\n", "\n").trim() || undefined),
});

/** A form always states its length, and Node reads no further than that, so a large one is refused unread. */
export async function readDecision(request: Request): Promise<z.infer<typeof decision>> {
  if (!(Number(request.headers.get("content-length") ?? Number.NaN) <= LARGEST_BODY))
    throw new TooLarge(
      `A form must state its length, and may hold ${LARGEST_BODY / 1024} KiB at most. Nothing was decided.`,
      "Go back, shorten the text, and send it again.",
    );
  const fields = Object.fromEntries(new URLSearchParams(await request.text()));
  return validate(decision, fields, () => "The form", "Load the page again.");
}

const calendarQuery = z.object({
  repo: z.string().trim().default(""),
  /** Pages of nights before the latest. */
  back: z.coerce.number().int().min(0).max(1_000).default(0),
  /** Pages of rows after the first. */
  page: z.coerce.number().int().min(0).default(0),
});

export type CalendarQuery = z.infer<typeof calendarQuery>;

export function readCalendarQuery(query: Record<string, string>): CalendarQuery {
  return validate(calendarQuery, query, () => "The address", "Start again from Nights.");
}
