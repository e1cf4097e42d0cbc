import { type AgentCall, type AgentResult, Problem, type Run } from "../../src/index.ts";
import type { Brief, Built } from "./brief.ts";
import { withAnswers } from "./prompts.ts";

const MOST_QUESTIONS = 5;

type Asking = { question: string | null };
type Calls<T> = [name: string, call: AgentCall<T>][];

/** The agents of one build: their common context, their budget and their questions. */
export class Crew {
  readonly answers: Built["answers"] = [];
  readonly results: AgentResult<unknown>[] = [];
  readonly #run: Run;
  readonly #brief: Brief;
  readonly #context: string;

  constructor(run: Run, brief: Brief, context: string) {
    this.#run = run;
    this.#brief = brief;
    this.#context = context;
  }

  get counted(): number {
    return this.results.reduce((sum, { counted }) => sum + counted, 0);
  }

  /** `among` calls that work at once divide what is left of the budget. */
  async call<T>(name: string, call: AgentCall<T>, among = 1): Promise<AgentResult<T>> {
    const { model, effort, routed, budget, goal, note } = this.#brief;
    const result = await this.#run.agent(name, {
      ...call,
      model: call.model ?? model,
      effort: call.effort ?? effort,
      routed: call.routed ?? routed,
      prompt: `${withAnswers(this.#context, this.answers)}\n\n${call.prompt}`,
      work: [call.work, goal, note, this.#brief.background].filter(Boolean).join("\n\n"),
      budget: budget === undefined ? undefined : (budget - this.counted) / among,
    });
    this.results.push(result);
    return result;
  }

  /** Runs the calls at once. One that asks is run again with the answer, unless the brief wants the question back. */
  async together<T extends Asking>(calls: Calls<T>): Promise<AgentResult<T>[] | { question: string }> {
    const done = new Map<string, AgentResult<T>>();
    for (let round = 1; done.size < calls.length; round++) {
      const due = calls.filter(([name]) => !done.has(name));
      const questions = new Set<string>();
      const started = due.map(async ([name, call]) => ({
        name,
        result: await this.call(round > 1 ? `${name}.${round}` : name, call, due.length),
      }));
      // One that fails must not leave the others working behind the routine's back.
      await Promise.allSettled(started);
      for (const { name, result } of await Promise.all(started)) {
        const question = result.answer.question?.trim();
        if (question) questions.add(question);
        else done.set(name, result);
      }
      if (questions.size > 0 && this.#brief.questions === "return") return { question: [...questions].join("\n\n") };
      for (const question of questions) await this.#ask(question);
    }
    return calls.flatMap(([name]) => done.get(name) ?? []);
  }

  async #ask(question: string): Promise<void> {
    if (this.answers.length === (this.#brief.mostQuestions ?? MOST_QUESTIONS)) {
      throw new Problem(
        `After ${this.answers.length} answers the agents still ask: ${question}`,
        "Put those answers in the goal, and start over.",
      );
    }
    this.answers.push({ question, answer: await this.#run.ask(`question-${this.answers.length + 1}`, question) });
  }
}
