// The work's budget. Every agent call goes through it, and only the owner can raise it.
import { type AgentCall, type AgentResult, dollars, Problem, type Run } from "../../src/index.ts";
import { Stopped, says } from "./work.ts";

/** Unlike the run's own limit, this one can be raised. */
const CALL_OVERSPENT = /^The agent of step \S+ was stopped: the call has used/;

export class Purse {
  budget: number;
  #spent = 0;
  #spentBeforeStage = 0;
  #isKnown = true;
  /** Some call gave neither a cost nor anything to estimate it from. */
  #isBlind = false;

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
      this.#isBlind && "The agent did not say what it cost, so the spending is unknown.",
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

  async #pay<T>(run: Run, name: string, call: AgentCall<T>): Promise<AgentResult<T>> {
    for (let round = 1; ; round += 1) {
      const step = round > 1 ? `${name}+${round}` : name;
      // Saved, since stories that work at once replay in any order.
      const { left, total } = await run.step(`${step}/budget`, () => ({
        left: this.left,
        total: Math.max(this.budget, this.#spent),
      }));
      try {
        const result = await run.agent(step, { ...call, budget: left });
        this.#spent += result.counted;
        this.#isKnown &&= result.cost !== null;
        this.#isBlind ||= result.cost === null && result.counted === 0;
        return result;
      } catch (error) {
        if (!(error instanceof Problem && CALL_OVERSPENT.test(error.message))) throw error;
        this.#spent += left;
        const raised = await askForMore(run.scope(step), total);
        this.budget = Math.max(this.budget, raised);
      }
    }
  }
}

async function askForMore(run: Run, spent: number): Promise<number> {
  for (let round = 1; ; round += 1) {
    const answer = await run.ask(
      `more-${round}`,
      `The budget is used up at ${dollars(spent)}, and the work is not finished. Answer with a higher total in dollars, such as ${Math.ceil(spent * 1.5)}, or "stop".`,
    );
    if (says(answer, "stop")) throw new Stopped("the budget ran out");
    const total = Number(/^\$?(\d+(\.\d+)?)$/.exec(answer.trim())?.[1]);
    if (total > spent) return total;
  }
}
