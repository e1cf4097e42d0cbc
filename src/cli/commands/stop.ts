import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../../base/problem.ts";
import { stop } from "../../engine/control.ts";
import { ownerOf } from "../../schedule/start.ts";
import { openContext } from "../context.ts";
import { printRun } from "../follow.ts";
import { findRun } from "../home.ts";
import { makeLoop } from "../loop.ts";
import type { Flags } from "../output.ts";

const PATIENCE_MS = 5_000;

export async function main(flags: Flags, part: string): Promise<void> {
  const context = openContext(flags);
  const run = findRun(context.home, part);
  const { ending } = run.checkpoint.read();
  if (ending) throw new Problem(`${run.id} has already ended: it is ${ending.status}.`, "There is nothing to stop.");
  await stop(run, await ownerOf(context));
  for (const end = performance.now() + PATIENCE_MS; run.isRunning() && performance.now() < end; ) await sleep(50);
  await makeLoop(context).advance(run);
  printRun(flags, run, () => [{ type: "text", text: `Stopped ${run.id}. Its report and logs stay.` }]);
}
