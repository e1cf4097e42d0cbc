// A queue by hand: the one loop, kept to one routine on one repository.

import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import type { Block } from "../base/blocks.ts";
import { Problem } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import { isRunnable } from "../engine/runnable.ts";
import { pacedReading } from "../schedule/pace.ts";
import { nextLookOf, SLOTS, successorOf, takeSlot } from "../schedule/queues.ts";
import type { Context } from "../store/home.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";
import { toPlain } from "../views/plain.ts";
import { rowsOf } from "../views/summary.ts";
import { openContext } from "./context.ts";
import { makeLoop } from "./loop.ts";
import { type Flags, print, printProblem, say } from "./output.ts";
import { outcomes, standing, standingBlocks } from "./queue-words.ts";

const PASS_EVERY_MS = 1_000;

export async function runQueue(flags: Flags, context: Context, first: Queue): Promise<void> {
  const { home } = context;
  const slot = takeSlot(home, first);
  if (!slot) throw new Problem(`All ${SLOTS} slots have a queue in them.`, "`sereno queue --status` shows them.");
  const seen = new Map<string, string>();
  const tell = (key: string, text: string): void => {
    if (seen.get(key) !== text) say(text);
    seen.set(key, text);
  };
  const taken = new Map<string, RunStore>();
  const loop = makeLoop(context, {
    queue: first,
    onWorked(run) {
      for (const [name, text] of outcomes(run)) tell(`${run.id} ${name}`, text);
      if (!isRunnable(run)) tell(run.id, standing(run));
    },
  });
  let queue = first;
  const isReadDue = pacedReading(home);
  for (;;) {
    // A new token or approver counts without a restart, and a half-saved file stops nothing.
    loop.context = reread(flags, loop.context, (text) => tell("config", text));
    await loop.pass({ readThreads: isReadDue() });
    queue = home.queues.read().find(({ id }) => id === first.id) ?? { ...queue, endedAt: timestamp() };
    for (const id of queue.runs.filter((run) => !taken.has(run))) {
      taken.set(id, home.run(id));
      say(`Took ${id}`);
    }
    if (queue.endedAt) break;
    const time = nextLookOf(queue);
    if (time) tell("idle", toPlain([queue.trouble?.message ?? "Nothing to take.", " Looking again ", { time }, "."]));
    await Promise.race([sleep(PASS_EVERY_MS), ...(loop.isAtWork ? [loop.rest()] : [])]);
  }
  await loop.rest();
  for (const run of taken.values()) if (home.isOpen(run.id)) await loop.tendIfFree(run);
  await loop.deliverOwnNotices();
  slot.release();
  if (queue.asked === "restart" && !queue.halted) return restart(flags, context, queue);
  printTaken(flags, queue, [...taken.values()]);
}

function reread(flags: Flags, last: Context, tell: (text: string) => void): Context {
  try {
    return openContext(flags);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    tell(`${error.message} The queue goes on with the config that it had.`);
    return last;
  }
}

/** Node 20 cannot replace its own process, so this one stays as the new one's parent. */
async function restart(flags: Flags, { home }: Context, queue: Queue): Promise<void> {
  say("Starting again on the code that is installed now.");
  const settings = JSON.stringify(successorOf(queue));
  const args = ["queue", "--continue", "--home", home.path, ...(flags.json ? ["--json"] : [])];
  const { exitCode } = await execa(process.execPath, [process.argv[1] ?? "", ...args], {
    input: settings,
    stdout: "inherit",
    stderr: "inherit",
    reject: false,
  });
  process.exitCode = exitCode ?? 1;
}

function printTaken(flags: Flags, { halted }: Queue, taken: RunStore[]): void {
  const runs = rowsOf(taken);
  print(flags, { runs, stopped: halted ?? null }, (): Block[] | string =>
    taken.length > 0
      ? taken.flatMap(standingBlocks)
      : `Nothing was taken.${halted ? "" : " `sereno queue --dry-run` says why."}`,
  );
  if (halted) printProblem(new Problem(`The queue stopped. ${halted.message}`, halted.remedy));
  else if (runs.some(({ status }) => status === "failed")) process.exitCode = 1;
}
