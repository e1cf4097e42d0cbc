// The work's budget. Every agent call goes through it, and only the owner can raise it.
import { AsyncLocalStorage } from "node:async_hooks";
import pLimit from "p-limit";
import { type AgentCall, type AgentResult, dollars, Overspent, type Run } from "../../src/index.ts";
import { askUntil } from "./ask.ts";

/** What one of several jobs at work may spend. */
interface Share {
  left: number;
  /** Resolves when the job's turn has come to draw on the whole purse. */
  runOut(): Promise<void>;
}

export class Purse {
  budget: number;
  #spent = 0;
  #spentBeforeStage = 0;
  #isKnown = true;
  /** Some call gave neither a cost nor anything to estimate it from. */
  #isBlind = false;
  readonly #share = new AsyncLocalStorage<Share>();

  constructor(budget: number) {
    this.budget = budget;
  }

  get left(): number {
    return Math.max(0, this.budget - this.#spent);
  }

  beginStage(): void {
    this.#spentBeforeStage = this.#spent;
  }

  describe(): string {
    const estimate = this.#isKnown ? "" : "unknown, counted as ";
    return `${estimate}${dollars(this.#spent)} of ${dollars(this.budget)}`;
  }

  /** Why the spending so far cannot be called within budget. */
  doubts(stageBudget = Infinity): string[] {
    const inStage = this.#spent - this.#spentBeforeStage;
    return [
      this.#isBlind &&
        "The agent did not say what it cost, so the spending is unknown. A command agent says it in SERENO_COST_FILE.",
      inStage > stageBudget && `The stage is over budget: ${dollars(inStage)} of ${dollars(stageBudget)}.`,
      this.#spent > this.budget && `The work is over budget: ${this.describe()}.`,
    ].filter((doubt) => typeof doubt === "string");
  }

  /** The same run, with its agents paid from this purse. */
  paying(run: Run): Run {
    return {
      ...run,
      scope: (prefix) => this.paying(run.scope(prefix)),
      agent: (name, call) => this.#pay(run, name, call),
    };
  }

  /**
   * Starts the jobs, `most` at a time, each on an equal share of what is left, so that together they cannot pass it.
   * It resolves when each has ended or used up its share. Call what it gives one at a time, to have each job's result.
   */
  atOnce<T>(most: number, jobs: (() => Promise<T>)[]): Promise<(() => Promise<T>)[]> {
    const left = most > 1 && jobs.length > 1 ? this.left / jobs.length : Infinity;
    const start = (job: () => Promise<T>): Promise<() => Promise<T>> =>
      new Promise((rest) => {
        const runOut = (): Promise<void> =>
          new Promise((goOn) =>
            rest(() => {
              goOn();
              return working;
            }),
          );
        const working = this.#share.run({ left, runOut }, job);
        Promise.allSettled([working]).then(() => rest(() => working));
      });
    const limit = pLimit(most);
    return Promise.all(jobs.map((job) => limit(start, job)));
  }

  async #pay<T>(run: Run, name: string, call: AgentCall<T>): Promise<AgentResult<T>> {
    const share = this.#share.getStore() ?? { left: Infinity, runOut: undefined };
    let paid = 0;
    const payUpTo = (counted: number): void => {
      this.#spent += counted - paid;
      share.left -= counted - paid;
      paid = counted;
    };
    for (let round = 1; ; round += 1) {
      const [step, continues] = round > 1 ? [`${name}+${round}`, name] : [name, undefined];
      try {
        const result = await run.agent(step, { ...call, continues, budget: paid + Math.min(this.left, share.left) });
        payUpTo(result.counted);
        this.#isKnown &&= result.cost !== null;
        this.#isBlind ||= result.cost === null && result.counted === 0;
        return result;
      } catch (error) {
        if (!(error instanceof Overspent)) throw error;
        payUpTo(error.counted);
        if (share.left < Infinity) await share.runOut?.();
        else this.budget = await askForMore(run.scope(step), this.budget, this.#spent);
        share.left = Infinity;
      }
    }
  }
}

function askForMore(run: Run, budget: number, spent: number): Promise<number> {
  const used = Math.max(budget, spent);
  const question = `The budget is used up at ${dollars(used)}, and the work is not finished. Answer with a higher total in dollars, such as ${Math.ceil(used * 1.5)}, or "stop".`;
  return askUntil(run, "more", { question, because: "the budget ran out" }, (answer) => {
    const total = Number(/^\$?(\d+(\.\d+)?)$/.exec(answer.trim())?.[1]);
    return total > used ? total : undefined;
  });
}
