import { asProblem, type Problem } from "../base/problem.ts";
import { raise } from "../notify/alerts.ts";
import { Damaged } from "../store/document.ts";
import type { Context } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";

/** The part of a pass that a problem stopped. */
export interface Scope {
  title: string;
  code: string;
  run?: RunStore;
}

export function scopeOf(run: RunStore): Scope {
  return { title: `${run.id} is stuck`, code: `run:${run.id}`, run };
}

/** Sets a damaged file aside and queues a notice. Gives the problem, and any that doing so met. */
export function contain(context: Context, { title, code, run }: Scope, problem: Problem): Problem[] {
  // With no room to write, no notice can be queued; and a home that has never run is being set up by someone who is reading.
  if (problem.code === "disk" || !context.home.hasState()) return [problem];
  try {
    if (problem instanceof Damaged) problem.setAside();
    raise(context, title, problem, problem instanceof Damaged ? (problem.code ?? code) : code);
    if (problem instanceof Damaged && run && problem.path.startsWith(run.folder)) context.home.markClosed(run);
    return [problem];
  } catch (error) {
    return [problem, asProblem(error)];
  }
}
