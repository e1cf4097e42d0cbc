import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import type * as z from "zod";
import { jsonIn } from "../base/lenient.ts";
import type { SandboxResult } from "../workspace/sandbox.ts";
import type { RunOptions } from "../workspace/shell.ts";
import type { Turn } from "./driver.ts";

/** Runs a program that prints JSON lines, and hands on those that fit `schema` as they come. */
export async function runWithEvents<T>(
  turn: Turn,
  { argv, ...options }: RunOptions & { argv: string[] },
  schema: z.ZodType<T>,
  onEvent: (event: T) => void,
): Promise<SandboxResult> {
  const stdout = new PassThrough();
  const listen = async (): Promise<void> => {
    for await (const line of createInterface({ input: stdout })) {
      const parsed = schema.safeParse(jsonIn(line));
      if (parsed.success) onEvent(parsed.data);
    }
  };
  const running = turn.run(argv, { ...options, onStdout: (chunk) => stdout.write(chunk) });
  const [result] = await Promise.all([running.finally(() => stdout.end()), listen()]);
  return result;
}

/** Whether the agent got as far as saving the session, whose id ends the name of a file under `folder`. */
export async function hasSession(folder: string, id: string | undefined): Promise<boolean> {
  const names = id && existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  return names.some((name) => name.endsWith(`${id}.jsonl`));
}
