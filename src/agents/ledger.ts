import { type CallRecord, countedOf, type TurnRecord } from "../store/records/agent.ts";
import type { RunStore } from "../store/run.ts";

/** The record of one call, and what it may still spend. Each change is saved at once. */
export class Ledger {
  readonly #run: RunStore;
  readonly #step: string;
  readonly #budget: number;
  readonly #runLimit: number;

  constructor(run: RunStore, step: string, budget = Infinity) {
    this.#run = run;
    this.#step = step;
    this.#budget = budget;
    this.#runLimit = run.checkpoint.read().limits.money ?? Infinity;
  }

  find(): CallRecord | undefined {
    return this.#run.agents.read().find(({ step }) => step === this.#step);
  }

  open(call: Omit<CallRecord, "step" | "used" | "subAgents" | "turns">): void {
    this.#run.agents.update((calls) => calls.push({ ...call, step: this.#step, used: [], subAgents: [], turns: [] }));
  }

  update<T>(change: (call: CallRecord) => T): T {
    return this.#run.agents.update((calls) => {
      const call = calls.find(({ step }) => step === this.#step);
      if (!call) throw new Error(`The call ${this.#step} has no record.`);
      return change(call);
    });
  }

  read(): CallRecord {
    return this.update((call) => call);
  }

  updateTurn(change: (turn: TurnRecord, call: CallRecord) => unknown): void {
    this.update((call) => {
      const turn = call.turns.at(-1);
      if (turn) change(turn, call);
    });
  }

  /** The tighter of the call's and the run's limits. Calls that work at once draw on the same money. */
  tightest(): { of: "call" | "run"; limit: number; left: number } {
    const calls = this.#run.agents.read();
    const own = countedOf(calls.find(({ step }) => step === this.#step)?.turns ?? []);
    const call = { of: "call", limit: this.#budget, left: this.#budget - own } as const;
    const left = this.#runLimit - countedOf(calls.flatMap(({ turns }) => turns));
    return call.left < left ? call : { of: "run", limit: this.#runLimit, left };
  }
}
