// What `run`, `resume` and the deciding commands share: take a run as far as it goes, show it, and ask.
import { setTimeout as sleep } from "node:timers/promises";
import { audienceOf } from "../config/audience.ts";
import { isRunnable } from "../engine/runnable.ts";
import { newReading } from "../schedule/answers.ts";
import type { Loop } from "../schedule/loop.ts";
import type { RunStore } from "../store/run.ts";
import { type RunRecords, readRun } from "../views/records.ts";
import { runBlocks } from "../views/run.ts";
import { summarise } from "../views/summary.ts";
import { canPrompt, type Flags, print, say } from "./output.ts";
import { withProgress } from "./progress.ts";

const WATCH_MS = 200;

/** If another process has the run, this watches, and takes over should that process die. */
export async function drive(loop: Loop, run: RunStore): Promise<void> {
  await withProgress(run, async () => {
    await loop.advance(run, newReading());
    if (run.isRunning()) say(`· ${run.id} is at work in another process`);
    while (run.isRunning()) {
      while (run.isRunning()) await sleep(WATCH_MS);
      await loop.advance(run);
      if (!isRunnable(run)) break;
    }
  });
  await loop.deliverOwnNotices();
}

export interface RunFlags extends Flags {
  /** What a command adds to the run in `--json`. */
  more?(records: RunRecords): object;
  /** False leaves the details to `sereno show`. */
  whole?: boolean;
}

export function printRun(
  flags: RunFlags,
  run: RunStore,
  view = (records: RunRecords) => runBlocks(records, { whole: flags.whole ?? true }),
): RunRecords {
  const records = readRun(run);
  print(flags, { ...summarise(records), ...flags.more?.(records) }, () => view(records));
  const { status, checkpoint, notices } = records;
  if (checkpoint.ending?.cause === "input") process.exitCode = checkpoint.ending.why?.code === "no-sandbox" ? 1 : 2;
  else if (
    status === "failed" ||
    checkpoint.ending?.tell ||
    notices.some((notice) => notice.status === "failed" && notice.kind !== "fallback")
  )
    process.exitCode = 1;
  return records;
}

/** Without Slack, the terminal is where the question is asked. */
export async function follow(flags: RunFlags, loop: Loop, run: RunStore): Promise<void> {
  let view: Parameters<typeof printRun>[2];
  for (;;) {
    await drive(loop, run);
    const { proposals, checkpoint } = printRun(flags, run, view);
    const pending = proposals.find(({ status }) => status === "pending");
    if (!pending || !canPrompt(flags) || audienceOf(loop.context.config, checkpoint.repo)) return;
    const { askInTerminal, afterDecision } = await import("./deciding.ts");
    const decided = await askInTerminal(loop, run, pending);
    if (!decided) return;
    view = afterDecision(decided);
  }
}
