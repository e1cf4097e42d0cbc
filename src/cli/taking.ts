// A queue's next run. A built-in routine is asked in this process, and a user's in another, within a time limit.
import * as z from "zod";
import { Outage, Problem } from "../base/problem.ts";
import { clip } from "../base/text.ts";
import { formatSpan, MINUTE, toMs } from "../base/time.ts";
import { jobFor } from "../config/config.ts";
import { takeNext } from "../schedule/take.ts";
import type { Context } from "../store/home.ts";
import { fault } from "../store/records/common.ts";
import type { Queue } from "../store/records/queue.ts";
import { askAside } from "./aside.ts";
import { catalogueOf, ownRoutineFile } from "./catalogue.ts";

const LONGEST_LOOK_MS = MINUTE;

const taken = z.union([z.boolean(), fault.extend({ isOutage: z.boolean() })]);
export type Taken = z.infer<typeof taken>;

export async function takeNextFor(context: Context, queue: Queue, script: string): Promise<boolean> {
  const { home, config } = context;
  const file = ownRoutineFile(home, queue.routine);
  if (!file) return takeNext(context, queue, await catalogueOf(home)(queue.routine));
  const { time } = jobFor(config, queue.repo, queue.routine).limits;
  const ms = Math.min(LONGEST_LOOK_MS, time ? toMs(time) : LONGEST_LOOK_MS);
  const said = await askAside([script, "take", "--home", home.path, queue.id], home.path, ms, taken);
  if ("answer" in said) {
    if (typeof said.answer === "boolean") return said.answer;
    const { message, remedy, code, isOutage } = said.answer;
    throw isOutage ? new Outage(message, { code }) : new Problem(message, remedy, { code });
  }
  const how = said.isLate
    ? `had named no run after ${formatSpan(ms)}`
    : `ended its process, with code ${said.exitCode}`;
  throw new Problem(
    `The \`queue\` of ${file} ${how}.\n${clip(said.output, 500)}`.trim(),
    "Keep the routine's work inside `execute`: `queue` only names the runs.",
  );
}
