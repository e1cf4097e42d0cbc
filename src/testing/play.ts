// The loop's part in a test. The routine works in this process, so that the test's mocks and debugger reach it.
import { mkdirSync } from "node:fs";
import { BadInput } from "../base/problem.ts";
import type { Routine } from "../engine/api.ts";
import { release } from "../engine/control.ts";
import { execute } from "../engine/execute.ts";
import { isRunnable } from "../engine/runnable.ts";
import { removeScratch } from "../engine/scratch.ts";
import { decideHere } from "../schedule/decide-here.ts";
import { tend } from "../schedule/tend.ts";
import type { Context } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import type { Clock } from "./clock.ts";
import { replyTo, type Script } from "./script.ts";

interface Stage {
  context: Context;
  clock: Clock;
  run: RunStore;
  routine: Routine;
}

/** Takes a run to its end, or to a proposal or hold that the script has nothing for. Each wait is a real replay. */
export async function play(stage: Stage, script: Script): Promise<void> {
  const { context, clock, run } = stage;
  const used = new Set<string>();
  for (;;) {
    await run.onErrand(() => tend(context, run, undefined));
    if (isRunnable(run)) await work(stage);
    else if (run.checkpoint.read().ending) break;
    else if (!(await act(stage, script, used))) {
      const wakeAt = nextWake(run, used);
      if (!wakeAt) break;
      clock.jumpTo(Date.parse(wakeAt));
    }
  }
  const unused = Object.keys({ ...script.replies, ...script.holds }).filter((name) => !used.has(name));
  if (unused.length > 0) throw neverReached(run, unused);
}

async function work({ context, run, routine }: Stage): Promise<void> {
  const resumed = run.checkpoint.read().outages !== undefined;
  run.checkpoint.update((saved) => Object.assign(saved, { waiting: undefined }));
  mkdirSync(run.logDir, { recursive: true });
  // A test is of one routine, so the other's run is only noted.
  const startRun = async (name: string): Promise<void> => run.addEvent(`Would start a run of ${name}.`);
  await execute(context, run, async () => routine, { attended: false, resumed, startRun });
  await removeScratch(context.home.workDir(run));
}

/** Does the next thing that the script has for the owner. False if there is none. */
async function act({ context, run }: Stage, script: Script, used: Set<string>): Promise<boolean> {
  for (const proposal of run.proposals.read().filter(({ name, status }) => status === "pending" && !used.has(name))) {
    const said = await replyTo(script, proposal);
    if (!said) continue;
    used.add(proposal.name);
    if (said !== "ignore") await decideHere(context, run, proposal, { ...said, via: "cli" });
    return true;
  }
  const held = Object.entries(script.holds ?? {}).find(([name]) => name === run.checkpoint.read().waiting?.held?.name);
  if (!held) return false;
  used.add(held[0]);
  release(run, "one", held[1]);
  return true;
}

/** The clock stands while a proposal has no reply in the script, so that the test can look at it. */
function nextWake(run: RunStore, replied: Set<string>): string | undefined {
  const proposals = run.proposals.read();
  const pending = proposals.filter(({ status }) => status === "pending");
  if (pending.some(({ name }) => !replied.has(name))) return undefined;
  const retries = proposals.flatMap(({ status, applying }) => (status === "approved" ? [applying?.nextAt] : []));
  return [run.checkpoint.read().waiting?.wakeAt, ...pending.map(({ deadline }) => deadline), ...retries].sort()[0];
}

/** A reply that was never needed is a misspelt name, or a run that went another way. */
function neverReached(run: RunStore, names: string[]): BadInput {
  const { ending, waiting } = run.checkpoint.read();
  const asked = [...run.proposals.read().map(({ name }) => name), ...(waiting?.held ? [waiting.held.name] : [])];
  const end = ending?.why ? `${ending.status}: ${ending.why.message}` : `${ending?.status ?? "waiting"}.`;
  return new BadInput(
    `The run never waited for: ${names.join(", ")}. It asked for: ${asked.join(", ") || "nothing"}. Its status is ${end}`,
    "Correct the routine or the test's script.",
  );
}
