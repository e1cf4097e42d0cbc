import { AsyncLocalStorage } from "node:async_hooks";
import { asProblem, BadInput, Outage, Overspent, Problem } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import type { Step } from "../store/records/work.ts";
import type { RunStore } from "../store/run.ts";
import { toFault } from "../store/tries.ts";

/** Why a branch of a routine cannot go on yet. */
export type Wait =
  | { proposal: string }
  | { held: { name: string; command: string } }
  | { wakeAt: string; reason: string }
  | { trouble: Problem };

/** A step's work returns this to be tried again later, with no result saved. */
export class NotYet {
  readonly wait: Wait;

  constructor(wait: Wait) {
    this.wait = wait;
  }
}

const LONGEST_NAME = 200;

/** Saves results by name and replays them, and tells when the routine can do nothing more for now. */
export class Steps {
  readonly waits: Wait[] = [];
  readonly #run: RunStore;
  readonly #saved: Map<string, Step>;
  readonly #names = new Set<string>();
  readonly #inside = new AsyncLocalStorage<string>();
  #inFlight = 0;
  #onRest = (): void => {};

  constructor(run: RunStore) {
    this.#run = run;
    this.#saved = new Map(run.work.read().steps.map((step) => [step.name, step]));
  }

  /** True while the routine goes over ground that an earlier process has covered. */
  get isReplaying(): boolean {
    return (
      !this.#inside.getStore() &&
      [...this.#saved.values()].some(({ name, endedAt }) => endedAt && !this.#names.has(name))
    );
  }

  /** Takes a name for a step or a proposal. */
  claim(name: string): void {
    const outer = this.#inside.getStore();
    const remedy = "Correct the routine.";
    if (outer)
      throw new Problem(`The step "${name}" was started inside the step "${outer}", and steps do not nest.`, remedy);
    if (this.#names.has(name))
      throw new Problem(`The step name "${name}" is used twice.`, `${remedy} In a loop, use run.scope.`);
    if (!name || name.length > LONGEST_NAME)
      throw new Problem(`A step's name takes 1 to ${LONGEST_NAME} characters.`, remedy);
    this.#names.add(name);
  }

  /** `work` is told when the step first began, which may have been in an earlier process. */
  async perform<T>(
    name: string,
    kind: Step["kind"],
    work: (startedAt: string) => T | NotYet | Promise<T | NotYet>,
  ): Promise<T> {
    this.claim(name);
    const saved = this.#saved.get(name);
    const step = saved?.endedAt
      ? saved
      : await this.busy(() => this.#attempt(saved ?? { name, kind, startedAt: timestamp() }, work));
    if (!step.error) return step.result as T;
    // Thrown from the record the first time too, so that a replay cannot differ.
    const { message, remedy, code, isBadInput, overspent } = step.error;
    if (overspent !== undefined) throw new Overspent(step.error, overspent);
    throw new (isBadInput ? BadInput : Problem)(message, remedy, code ? { code } : {});
  }

  /** Work that the run must not park in the middle of. An outage or a full disk becomes a wait, not an error to catch. */
  async busy<T>(work: () => Promise<T | NotYet>): Promise<T> {
    this.#inFlight += 1;
    const result = await work()
      .catch((error: unknown) => {
        if (isPassing(error)) return new NotYet({ trouble: asProblem(error) });
        throw error;
      })
      .finally(() => {
        this.#inFlight -= 1;
        this.#lookForRest();
      });
    return result instanceof NotYet ? this.wait(result.wait) : result;
  }

  /** Never settles, so no `catch` or `finally` in the routine can get past it. */
  wait(wait: Wait): Promise<never> {
    this.waits.push(wait);
    this.#lookForRest();
    return new Promise(() => {});
  }

  /** Resolves when no step is in flight, and a wait is open or `routine` has settled. */
  rest(routine: Promise<unknown>): Promise<void> {
    let hasSettled = false;
    return new Promise((resolve) => {
      this.#onRest = (): void => {
        if (hasSettled || this.waits.length > 0) resolve();
      };
      Promise.allSettled([routine]).then(() => {
        hasSettled = true;
        this.#lookForRest();
      });
    });
  }

  /** A turn later, so that the routine has had its chance to start the next step. */
  #lookForRest(): void {
    setImmediate(() => this.#inFlight === 0 && this.#onRest());
  }

  async #attempt(begun: Step, work: (startedAt: string) => unknown): Promise<Step | NotYet> {
    this.#save(begun);
    let outcome: Pick<Step, "result" | "error">;
    try {
      const result = await this.#inside.run(begun.name, () => work(begun.startedAt));
      if (result instanceof NotYet) return result;
      outcome = JSON.parse(JSON.stringify({ result }));
    } catch (error) {
      if (isPassing(error)) throw error;
      const overspent = error instanceof Overspent ? error.counted : undefined;
      outcome = { error: { ...toFault(routineProblem(error)), isBadInput: error instanceof BadInput, overspent } };
    }
    const ended = { ...begun, ...outcome, endedAt: timestamp() };
    this.#save(ended);
    return ended;
  }

  #save(step: Step): void {
    this.#run.work.update(({ steps }) => {
      const index = steps.findIndex(({ name }) => name === step.name);
      steps[index < 0 ? steps.length : index] = step;
    });
  }
}

export function isPassing(error: unknown): boolean {
  return error instanceof Outage || asProblem(error).code === "disk";
}

/** A routine's own fault is named with the line that threw it. */
export function routineProblem(error: unknown): Problem {
  const problem = asProblem(error);
  if (problem === error || problem.code) return problem;
  const place = error instanceof Error ? /\/[^\s()]*\/routines\/[^\s()]+/.exec(error.stack ?? "")?.[0] : undefined;
  return new Problem(problem.message, `Put that right${place ? ` (${place})` : ""}, then run \`sereno resume\`.`);
}
