// From what a routine's `queue` names to a run.
import { type Job, jobFor } from "../config/config.ts";
import type { QueueLook, Routine } from "../engine/api.ts";
import { resume } from "../engine/control.ts";
import { parseOptions } from "../engine/options.ts";
import { cloneOf, gitHubOf } from "../github/connect.ts";
import { readerOf } from "../github/reader.ts";
import type { Context } from "../store/home.ts";
import { isBookkeeping } from "../store/records/proposal.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";
import { withoutCredentials } from "../workspace/remote.ts";
import { findRun, openRun } from "./open.ts";
import { type Plan, planRun } from "./plan.ts";
import { failedOnGround } from "./queue-failures.ts";
import { wantsMore } from "./queues.ts";

/** Takes the first run that the routine names and nobody has had. False if there was none. */
export async function takeNext(context: Context, queue: Queue, routine: Routine): Promise<boolean> {
  const { repo, options } = queue;
  const job: Job = { ...jobFor(context.config, repo, routine.name), options, cron: undefined };
  const clone = cloneOf(context, repo);
  // Not the start commit, which would take a fetch at every look.
  const remote = clone.local ? clone.local.remote(await clone.settings())?.url : repo.source;
  const api = gitHubOf(context, repo, { remote: remote && withoutCredentials(remote) });
  const look: QueueLook = { repo, github: api && readerOf(api), takenBy: takenBy(context, job, routine) };
  for await (const more of routine.queue?.(look, parseOptions(routine, options, job.locate)) ?? []) {
    if (take(context, queue.id, planFor(context, job, routine, more))) return true;
  }
  return false;
}

/** For a routine to say why it skips something. */
export function takenBy(context: Context, job: Job, routine: Routine): QueueLook["takenBy"] {
  return (more) => {
    const run = runOf(context, planFor(context, job, routine, more));
    const ending = run?.checkpoint.read().ending;
    return run && !failedOnGround(ending) ? { id: run.id, ended: ending !== undefined } : undefined;
  };
}

function planFor({ config }: Context, job: Job, routine: Routine, more: object): Plan {
  return planRun(config, { ...job, cron: undefined, options: { ...job.options, ...more } }, routine, new Date());
}

/** The key's latest run, even one that the series no longer remembers. */
function runOf({ home }: Context, plan: Plan): RunStore | undefined {
  let id = findRun(home, plan)?.id;
  if (id) return home.run(id);
  for (let successor = 0; home.run(plan.idOf(successor)).checkpoint.exists(); successor++) id = plan.idOf(successor);
  return id ? home.run(id) : undefined;
}

/** Under the lock of all queues, so that two never take the same one. True also if this queue wants no more. */
function take(context: Context, id: string, plan: Plan): boolean {
  return context.home.queues.update((queues) => {
    const queue = queues.find((found) => found.id === id);
    if (!queue || !wantsMore(queue)) return true;
    const earlier = runOf(context, plan);
    const isFree = (run: RunStore): boolean =>
      failedOnGround(run.checkpoint.read().ending) &&
      !run.isRunning() &&
      !queues.some(({ runs }) => runs.includes(run.id));
    if (earlier && !isFree(earlier)) return false;
    // What a person was already asked about goes on; anything less starts over, from today's base.
    const goesOn = earlier && !earlier.proposals.read().every(isBookkeeping);
    if (goesOn) resume(context, earlier, queue.owner, plan.job);
    const opening = { trigger: queue.trigger, owner: queue.owner, queued: true, again: earlier !== undefined };
    const run = goesOn ? earlier : openRun(context, plan, opening);
    queue.runs.push(run.id);
    Object.assign(queue, { taken: queue.taken + 1, idleSince: undefined, trouble: undefined });
    return true;
  });
}
