import { setTimeout as sleep } from "node:timers/promises";
import { keepMemos } from "../../base/memo.ts";
import { asProblem, type Problem } from "../../base/problem.ts";
import { isTerminal } from "../../base/stdio.ts";
import { checkSlackSetUp } from "../../config/audience.ts";
import type { Loop } from "../../schedule/loop.ts";
import { beat, noteTick, tellWithoutState } from "../../schedule/pulse.ts";
import type { Context } from "../../store/home.ts";
import type { RunStore } from "../../store/run.ts";
import { openContext } from "../context.ts";
import { homePath } from "../home.ts";
import { makeLoop } from "../loop.ts";
import { type Flags, print, printProblem } from "../output.ts";

/** So that a long run does not hold up replies and notices. */
const PASS_EVERY_MS = 60_000;

export async function main(flags: Flags): Promise<void> {
  const worked = new Map<string, RunStore>();
  const problems = new Map<string, Problem>();
  let context: Context | undefined;
  try {
    context = openContext(flags);
    checkSlackSetUp(context.config);
    const onProblem = (problem: Problem): void => void problems.set(problem.message, problem);
    await passUntilIdle(makeLoop(context, { onWorked: (run) => worked.set(run.id, run), onProblem }));
    const full = [...problems.values()].find(({ code }) => code === "disk");
    if (full) throw full;
    if (context.home.hasState()) keepMemos(context.home.memos);
    await beat(context);
  } catch (error) {
    if (!isTerminal("stderr")) await tellWithoutState(homePath(flags), asProblem(error), context?.config);
    throw error;
  }
  for (const problem of problems.values()) printProblem(problem);
  if (worked.size > 0 || flags.json || isTerminal("stdout")) await printWork(flags, [...worked.values()]);
}

async function passUntilIdle(loop: Loop): Promise<void> {
  const note = (): void => void (isTerminal("stderr") || noteTick(loop.context.home));
  for (await loop.pass(); loop.isAtWork; await loop.pass()) {
    await Promise.race([loop.rest(), sleep(PASS_EVERY_MS, undefined, { ref: false })]);
    note();
  }
  note();
}

async function printWork(flags: Flags, runs: RunStore[]): Promise<void> {
  const [{ rowsOf }, { runTable }] = await Promise.all([import("../../views/summary.ts"), import("./runs.ts")]);
  const rows = rowsOf(runs);
  print(flags, rows, () => (rows.length > 0 ? runTable(rows) : "Nothing is due."));
  if (rows.some(({ status }) => status === "failed")) process.exitCode ||= 1;
}
