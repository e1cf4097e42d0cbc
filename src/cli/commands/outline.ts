// The process in which a user's routine is read for the loop.
import { asProblem } from "../../base/problem.ts";
import { jobFor } from "../../config/config.ts";
import { planRun } from "../../schedule/plan.ts";
import { toFault } from "../../store/tries.ts";
import { giveAnswer } from "../aside.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import type { Answer } from "../outline.ts";
import type { Flags } from "../output.ts";
import { findRepo } from "../repo.ts";

export async function main(flags: Flags, repo: string, name: string): Promise<void> {
  giveAnswer(await read(flags, repo, name).catch((error: unknown) => toFault(asProblem(error))));
}

async function read(flags: Flags, repo: string, name: string): Promise<Answer> {
  const { home, config } = openContext(flags);
  const routine = await catalogueOf(home)(name);
  const { key, options } = planRun(config, jobFor(config, findRepo(config, repo), name), routine, new Date());
  const { version, limits, expiresIn, oncePerKey, queue } = routine;
  return {
    version,
    limits,
    expiresIn,
    oncePerKey,
    key,
    hasQueue: queue !== undefined,
    limit: queue && Object(options).limit,
  };
}
