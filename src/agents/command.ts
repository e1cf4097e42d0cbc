import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../base/problem.ts";
import { failingLines } from "../workspace/failure.ts";
import { readInside } from "../workspace/paths.ts";
import { type Driver, type Ending, wholePrompt } from "./driver.ts";

/** EX_TEMPFAIL of sysexits.h. */
const TRY_LATER = 75;
const NOT_FOUND = 127;
const COST_FILE = "cost";
const LONGEST_ANSWER = 1024 * 1024;

/** Any program: the prompt on standard input, the answer on standard output. */
export function commandDriver(command: string): Driver {
  return {
    name: "command",
    about: command,
    models: { small: "small", middle: "middle", large: "large" },
    async take(turn) {
      const costFile = join(turn.folder, COST_FILE);
      await rm(costFile, { force: true, recursive: true });
      const allowance = turn.allowance();
      let stdout = Buffer.alloc(0);
      const { exitCode, output } = await turn.run(["bash", "--norc", "-c", command], {
        input: wholePrompt(turn),
        env: {
          SERENO_STEP: turn.step,
          SERENO_ROLE: turn.isReadOnly ? "read-only" : "write",
          SERENO_MODEL: turn.model,
          SERENO_EFFORT: turn.effort,
          SERENO_SCHEMA: JSON.stringify(turn.schema),
          SERENO_COST_FILE: costFile,
          ...(Number.isFinite(allowance) && { SERENO_BUDGET: String(allowance) }),
        },
        onStdout(chunk) {
          stdout = Buffer.concat([stdout, chunk]).subarray(-LONGEST_ANSWER);
        },
      });
      return { ending: endingOf(exitCode, String(stdout), output), cost: await costSoFar(turn.folder) };
    },
    costSoFar,
  };
}

async function costSoFar(folder: string): Promise<number | null> {
  const cost = Number.parseFloat(String(await readInside(folder, COST_FILE)));
  return cost >= 0 && cost < Infinity ? cost : null;
}

function endingOf(exitCode: number | null, text: string, output: string): Ending {
  if (exitCode === 0) return { kind: "answered", text };
  if (exitCode === TRY_LATER) return { kind: "limited", resetsAt: undefined };
  const problem = new Problem(
    `The agent's command ${exitCode === null ? "was killed" : `exited ${exitCode}`}.\n${failingLines(output)}`.trim(),
    "Put that right, then run `sereno resume`.",
    exitCode === NOT_FOUND ? { code: "agent-missing" } : {},
  );
  return { kind: "failed", problem };
}
