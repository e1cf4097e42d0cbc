// A user's code is run for the loop in another process, since it may never return.
import type * as z from "zod";

/** Sets the answer apart from whatever the routine prints. */
const MARK = "sereno-answer ";

export type Aside<T> = { answer: T } | { isLate: boolean; exitCode: number | null; output: string };

/** `args` start one of sereno's own commands, which ends with `giveAnswer`. */
export async function askAside<T>(args: string[], cwd: string, ms: number, schema: z.ZodType<T>): Promise<Aside<T>> {
  const { spawnGroup } = await import("../workspace/process.ts");
  const signal = AbortSignal.timeout(ms);
  const { exitCode, output } = await spawnGroup(process.execPath, args, { cwd, env: process.env, signal });
  const line = output.split("\n").findLast((said) => said.startsWith(MARK));
  if (line) return { answer: schema.parse(JSON.parse(line.slice(MARK.length))) };
  return { isLate: signal.aborted, exitCode, output: output.trim() };
}

/** A timer that the user's code left running must not keep the loop waiting. */
export function giveAnswer(answer: unknown): void {
  process.stdout.write(`\n${MARK}${JSON.stringify(answer)}\n`, () => process.exit(0));
}
