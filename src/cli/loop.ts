import { realpathSync } from "node:fs";
import { Loop, type LoopOptions } from "../schedule/loop.ts";
import type { Context } from "../store/home.ts";
import { printProblem } from "./output.ts";

/** The file that was started, with links followed. */
export function scriptPath(): string {
  return realpathSync(process.argv[1] ?? "");
}

export function makeLoop(context: Context, options: Partial<LoopOptions> = {}): Loop {
  const told = new Set<string>();
  return new Loop(context, {
    takeNext: async (current, queue) => (await import("./taking.ts")).takeNextFor(current, queue, scriptPath()),
    outlineOf: async (job) => (await import("./outline.ts")).outlineOf(context.home, job, scriptPath()),
    program: [scriptPath()],
    attended: false,
    onProblem(problem) {
      if (!told.has(problem.message)) printProblem(problem);
      told.add(problem.message);
    },
    ...options,
  });
}
