import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../base/problem.ts";
import { clip } from "../base/text.ts";
import { formatSpan } from "../base/time.ts";
import type { Context } from "../store/home.ts";
import { type Lock, tryLock } from "../store/lock.ts";
import { howToStartOver } from "../store/records/checkpoint.ts";
import type { RunStore } from "../store/run.ts";
import { withTurn } from "../store/turns.ts";
import { type GroupResult, spawnGroup } from "../workspace/process.ts";
import { isReady, stayAwake } from "./machine.ts";
import { Meter } from "./meter.ts";
import { fail } from "./outcome.ts";
import { isRunnable } from "./runnable.ts";
import { removeScratch, tempDirOf } from "./scratch.ts";

export interface Supervision {
  /** Node's arguments that start sereno. */
  program: string[];
  attended: boolean;
}

/** `taken`: another process has the run, or had it first. */
export type Turn = "worked" | "deferred" | "taken";

/** A line of runs, of which `count` work at once. */
export interface Places {
  name: string;
  count: number;
}

/** Waits for a place, then has a process of the run's own work on it, within its limits. */
export function supervise(
  context: Context,
  run: RunStore,
  supervision: Supervision,
  places: Places = { name: "places", count: context.config.concurrency },
): Promise<Turn> {
  return withTurn(context.home.at("locks", places.name), places.count, async () => {
    const lock = tryLock(run.workLock);
    if (!lock) return "taken";
    try {
      if (!isRunnable(run)) return "taken";
      if (!(await isReady(context, run))) return "deferred";
      await work(context, run, lock, supervision);
      return "worked";
    } finally {
      lock.release();
    }
  });
}

async function work({ home }: Context, run: RunStore, lock: Lock, { program, attended }: Supervision): Promise<void> {
  const checkpoint = run.checkpoint.read();
  const { limits, outages } = checkpoint;
  const before = run.spent.read();
  const waitBefore = openWait(run);
  const startOver = howToStartOver(checkpoint, "Then start over with `sereno run --again`.");
  const remedy = `Limits are not refilled. Raise \`limits\` in sereno.yaml. ${startOver}`;
  const outOfTime = new Problem(
    `It used up its ${formatSpan(limits.timeMs)} of working time, and was stopped.`,
    remedy,
  );
  if (before.timeMs >= limits.timeMs) return fail(run, outOfTime);
  if (before.atWork && before.attempts >= limits.attempts) {
    return fail(run, new Problem(`It was interrupted in each of its ${limits.attempts} attempts.`, remedy));
  }
  // Waking from a wait goes on with the same attempt.
  run.spent.update((spent) =>
    Object.assign(spent, { atWork: true, attempts: spent.attempts + Number(spent.atWork || spent.attempts === 0) }),
  );
  run.checkpoint.update((saved) => Object.assign(saved, { waiting: undefined }));
  if (before.atWork)
    run.addEvent(`Went on after an interruption: attempt ${before.attempts + 1} of ${limits.attempts}.`);

  const tempDir = tempDirOf(run);
  await removeScratch(tempDir);
  // Not recursive: a folder that someone else put in our place must be an error.
  mkdirSync(tempDir, { mode: 0o700 });
  mkdirSync(run.logDir, { recursive: true, mode: 0o700 });
  const flags = [...(attended ? ["--attended"] : []), ...(before.atWork || outages ? ["--resumed"] : [])];
  const meter = new Meter(run, limits.timeMs - before.timeMs);
  let result: GroupResult;
  try {
    result = await stayAwake(() =>
      spawnGroup(process.execPath, [...program, "execute", run.id, "--home", home.path, ...flags], {
        cwd: tempDir,
        env: { ...process.env, TMPDIR: tempDir },
        log: join(run.logDir, "process.log"),
        keepFds: [lock.fd],
        signal: meter.signal,
      }),
    );
  } finally {
    meter.stop();
    await removeScratch(tempDir);
  }

  const { ending, waiting } = run.checkpoint.read();
  if (!ending && !waiting) {
    // Killed from outside: the run stays interrupted, and gets another attempt.
    if (!meter.isSpent && result.exitCode === null) return;
    const died = new Problem(
      `Its process ended with code ${result.exitCode} in the middle.\n${clip(result.output.trim(), 1_500)}`.trim(),
      "Put that right, then run `sereno resume`.",
    );
    fail(run, meter.isSpent ? outOfTime : died);
  }
  // Looking and finding nothing is part of waiting. A look a minute would use up any limit over a weekend.
  const hasOnlyLooked = waiting?.wakeAt && waitBefore !== undefined && openWait(run) === waitBefore;
  run.spent.update((spent) => Object.assign(spent, { atWork: false }, hasOnlyLooked && { timeMs: before.timeMs }));
  await removeScratch(home.workDir(run));
}

/** Names the place at which a run stands, if all that it has begun and not finished is waits. */
function openWait(run: RunStore): string | undefined {
  const { steps } = run.work.read();
  const open = steps.filter(({ endedAt }) => !endedAt);
  return open.length > 0 && open.every(({ kind }) => kind === "wait") ? `${open.length}/${steps.length}` : undefined;
}
