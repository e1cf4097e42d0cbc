// What the loop needs to know of a routine. A user's is read in another process, since its file may never finish loading.
import * as z from "zod";
import { BadInput } from "../base/problem.ts";
import { clip } from "../base/text.ts";
import { duration, formatSpan, MINUTE } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import { limits } from "../config/schema.ts";
import type { Outline } from "../engine/options.ts";
import type { Home } from "../store/home.ts";
import { fault } from "../store/records/common.ts";
import { askAside } from "./aside.ts";
import { catalogueOf, ownRoutineFile } from "./catalogue.ts";

const LONGEST_LOAD_MS = 30_000;
/** `serve` would otherwise spend all its time waiting for the same file. */
const TRY_AGAIN_MS = 5 * MINUTE;

const answer = z.union([
  fault,
  z.object({
    version: z.int(),
    limits: limits.optional(),
    expiresIn: duration.optional(),
    oncePerKey: z.boolean().optional(),
    key: z.string().optional(),
    hasQueue: z.boolean(),
    limit: z.unknown().optional(),
  }),
]);
export type Answer = z.infer<typeof answer>;

const unanswered = new Map<string, { at: number; problem: BadInput }>();

export async function outlineOf(home: Home, job: Job, script: string): Promise<Outline> {
  const file = ownRoutineFile(home, job.routine);
  if (!file) return catalogueOf(home)(job.routine, job.locate([]));
  const found = await ask(file, [script, "outline", "--home", home.path, job.repo.name, job.routine], home.path);
  if ("remedy" in found) throw new BadInput(found.message, found.remedy);
  const { key, hasQueue, limit, ...outline } = found;
  // The other process has already held the options to their schema.
  const options = z.unknown().transform(() => ({ limit }));
  return { ...outline, name: job.routine, options, key: () => key, queue: hasQueue };
}

async function ask(file: string, args: string[], cwd: string): Promise<Answer> {
  const last = unanswered.get(file);
  if (last && performance.now() - last.at < TRY_AGAIN_MS) throw last.problem;
  const said = await askAside(args, cwd, LONGEST_LOAD_MS, answer);
  if ("answer" in said) return said.answer;
  const { isLate, exitCode, output } = said;
  const how = isLate
    ? `was still loading after ${formatSpan(LONGEST_LOAD_MS)}`
    : `ended its process, with code ${exitCode}, while it was loading`;
  const problem = new BadInput(
    `${file} ${how}.\n${clip(output, 500)}`.trim(),
    "Keep the routine's work inside `execute`: the top of the file, its options and its key must return at once.",
  );
  unanswered.set(file, { at: performance.now(), problem });
  throw problem;
}
