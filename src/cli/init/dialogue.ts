// How init talks: with prompts on a terminal, and otherwise in plain lines.
import * as clack from "@clack/prompts";
import { asProblem, Problem } from "../../base/problem.ts";
import { safe } from "../../views/plain.ts";
import { fit } from "../../views/wrap.ts";
import { say } from "../output.ts";
import { remedyOf } from "../remedy.ts";

export interface Choice<T> {
  value: T;
  label: string;
  hint?: string;
}

const SHOWN_AT_ONCE = 12;
const FRAME_WIDTH = 4;

/** Without `canAsk`, callers go by the flags and call no prompt. */
export class Dialogue {
  readonly canAsk: boolean;

  constructor(canAsk: boolean) {
    this.canAsk = canAsk;
    if (canAsk) clack.intro("sereno init");
  }

  tell(text: string): void {
    this.#show(clack.log.message, "·", text);
  }

  done(text: string): void {
    this.#show(clack.log.success, "✓", text);
  }

  warn(text: string): void {
    this.#show(clack.log.warn, "!", text);
  }

  warnOf(error: unknown): void {
    const problem = asProblem(error);
    // The usual remedy is to edit secrets.env, which is what init is here to do.
    const isBadToken = /token in secrets\.env|one in secrets\.env/.test(problem.remedy);
    this.warn(`${problem.message}\n${isBadToken ? "That token is wrong, or has been revoked." : remedyOf(problem)}`);
  }

  end(): void {
    if (this.canAsk) clack.outro("Set up.");
  }

  confirm(message: string, initialValue = true): Promise<boolean> {
    return answer(clack.confirm({ message: safe(message), initialValue }));
  }

  async text(message: string, faultOf?: (text: string) => string | undefined): Promise<string> {
    return (await answer(clack.text({ message, validate: (text = "") => faultOf?.(text.trim()) }))).trim();
  }

  async secret(message: string): Promise<string> {
    return ((await answer(clack.password({ message }))) ?? "").trim();
  }

  select<T extends string>(message: string, options: Choice<T>[]): Promise<T> {
    return answer(clack.select<string>({ message, options })) as Promise<T>;
  }

  pick(message: string, choices: Choice<number>[], initialValues: number[]): Promise<number[]> {
    const options = choices.map(({ value, label, hint = "" }) => ({ value, label: safe(label), hint: safe(hint) }));
    return answer(clack.multiselect({ message, options, initialValues, required: false, maxItems: SHOWN_AT_ONCE }));
  }

  /** On a terminal, a step that fails says why and is tried again. */
  async untilItWorks<T>(step: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await step();
      } catch (error) {
        if (!this.canAsk || error instanceof Stopped || !(error instanceof Problem)) throw error;
        this.warnOf(error);
      }
    }
  }

  #show(log: (text: string) => void, mark: string, text: string): void {
    if (this.canAsk) log(fit(safe(text), 0, "stdout", FRAME_WIDTH));
    else say(`${mark} ${text.replaceAll("\n", "\n  ")}`);
  }
}

class Stopped extends Problem {}

async function answer<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const given = await prompt;
  if (typeof given === "symbol")
    throw new Stopped("Stopped.", "What was done is kept. `sereno init` goes on from here.");
  return given as Exclude<T, symbol>;
}
