// The process in which a user's routine is read for the loop.
import { asProblem } from "../../base/problem.ts";
import { jobFor } from "../../config/config.ts";
import { planRun } from "../../schedule/plan.ts";
import { toFault } from "../../store/tries.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { type Answer, MARK } from "../outline.ts";
import type { Flags } from "../output.ts";
import { findRepo } from "../repo.ts";

export async function main(flags: Flags, repo: string, name: string): Promise<void> {
  const answer = await read(flags, repo, name).catch((error: unknown) => toFault(asProblem(error)));
  // A timer that the file left running must not keep the loop waiting.
  process.stdout.write(`\n${MARK}${JSON.stringify(answer)}\n`, () => process.exit(0));
}

async function read(flags: Flags, repo: string, name: string): Promise<Answer> {
  const { home, config } = openContext(flags);
  const routine = await catalogueOf(home)(name);
  const { key } = planRun(config, jobFor(config, findRepo(config, repo), name), routine, new Date());
  const { version, limits, expiresIn, oncePerKey, queue } = routine;
  return { version, limits, expiresIn, oncePerKey, key, hasQueue: queue !== undefined };
}
