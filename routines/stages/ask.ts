// The runner's own questions, where a word such as "stop" is an order. An agent's question takes any word as its answer.
import { clip, type Run } from "../../src/index.ts";

/** The owner ended the work. */
export class Stopped extends Error {}

/** An answer that is one of these words, however it was typed. */
export function says(answer: string, ...words: string[]): boolean {
  return words.includes(
    answer
      .trim()
      .toLowerCase()
      .replace(/^["`]|[."`!]+$/g, ""),
  );
}

/** Asks until `read` can use the answer. "stop" ends the work, `because` of this. */
export async function askUntil<T>(
  run: Run,
  name: string,
  { question, because }: { question: string; because: string },
  read: (answer: string) => T | undefined,
): Promise<T> {
  let lead = "";
  for (let round = 1; ; round += 1) {
    const answer = await run.ask(`${name}-${round}`, lead + question);
    if (says(answer, "stop")) throw new Stopped(because);
    const value = read(answer);
    if (value !== undefined) return value;
    lead = `"${clip(answer, 100)}" does not answer this. `;
  }
}
