import { parse } from "yaml";
import { BadInput } from "../../base/problem.ts";
import { checkSlackSetUp } from "../../config/audience.ts";
import { type Job, jobFor } from "../../config/config.ts";
import { checkSource, planRun } from "../../schedule/plan.ts";
import { newQueue } from "../../schedule/queues.ts";
import { ownerOf } from "../../schedule/start.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import type { Flags } from "../output.ts";
import { findRepo, withSandboxFlag } from "../repo.ts";

export interface RunFlags extends Flags {
  dryRun?: boolean;
  again?: boolean;
  sandbox?: boolean;
  goal?: string;
  set?: string[];
}

export async function main(flags: RunFlags, name: string, repo: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { home, config } = context;
  const routine = await catalogueOf(home)(name);
  const job = withSettings(jobFor(config, withSandboxFlag(findRepo(config, repo), flags), name), flags);
  checkSource(config, job);
  const plan = planRun(config, job, routine, new Date());
  if (flags.dryRun) return (await import("../dry-run.ts")).dryRun(flags, context, plan);
  checkSlackSetUp(config);
  if (routine.queue && plan.key === undefined) {
    const queue = newQueue(job, { owner: await ownerOf(context), trigger: "hand", limit: 1, forever: false });
    return (await import("../queueing.ts")).runQueue(flags, context, queue);
  }
  await (await import("../by-hand.ts")).runByHand(flags, context, plan);
}

function withSettings(job: Job, { set = [], goal }: RunFlags): Job {
  const given = { ...Object.fromEntries(set.map(readSetting)), ...(goal !== undefined && { goal }) };
  // What was written for the configured goal says nothing about another.
  const isForOldGoal = (key: string): boolean =>
    goal !== undefined && ["criteria", "stop", "title", "owns"].includes(key);
  const kept = Object.fromEntries(Object.entries(job.options).filter(([key]) => !isForOldGoal(key)));
  const isListed = (key: unknown): boolean => String(key) in job.options && !(String(key) in given);
  return {
    ...job,
    options: { ...kept, ...given },
    locate: (path) => (isListed(path[0]) ? job.locate(path) : "The routine's options"),
  };
}

/** A number, true, false or a [list] is read as in YAML; anything else is text, as typed. */
function readSetting(setting: string): [string, unknown] {
  const [, key, text] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
  if (key === undefined || text === undefined)
    throw new BadInput(`--set ${setting} is not KEY=VALUE.`, "Write it like --set maxUpdates=3.");
  try {
    return [key, /^(true|false|\d+(\.\d+)?|\[.*\]|\{.*\})$/s.test(text) ? parse(text) : text];
  } catch {
    return [key, text];
  }
}
