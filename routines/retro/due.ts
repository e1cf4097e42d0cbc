// Which merged pull requests no retro has read.
import * as z from "zod";
import type { Look, Run } from "../../src/index.ts";
import { gitHubOf } from "../shared/trust.ts";

/** The last pull request that a retro has read. Every report carries it on, since history is short. */
const mark = z.object({ mergedAt: z.string(), number: z.int() });
export type Mark = z.infer<typeof mark>;

export function lastMark(look: Look): Mark | undefined {
  for (const { reports } of look.history("retro")) {
    const found = z.object({ through: mark }).safeParse(reports.at(-1)?.data).data;
    if (found) return found.through;
  }
  return undefined;
}

/** Oldest first. With no mark, the latest ones. */
export async function mergedAfter(look: Look, through: Mark | undefined): Promise<Mark[]> {
  return (await gitHubOf(look).mergedPulls(through?.mergedAt))
    .filter(({ mergedAt, number }) => !through || mergedAt > through.mergedAt || number > through.number)
    .map(({ mergedAt, number }) => ({ mergedAt, number }));
}

/** For a routine that has just merged one. Runs that find the same ones due name the same retro. */
export async function startRetroIfDue(run: Run, options: { every: number; reviewers?: string[] }): Promise<void> {
  const after = await run.step("retro-due", async () => {
    if ([...run.history("retro")].some(({ ended, reports }) => !ended && reports.length === 0)) return undefined;
    // What was merged before this routine first ran here is no reason to start one.
    const began = [...run.history()].at(-1)?.startedAt ?? run.now.toISOString();
    const since = lastMark(run) ?? { mergedAt: began.replace(/\.\d+Z$/, "Z"), number: 0 };
    const merged = await mergedAfter(run, since);
    return merged[merged.length - (merged.length % options.every) - 1]?.number;
  });
  if (after !== undefined) await run.startRun("retro", "retro", { ...options, after });
}
