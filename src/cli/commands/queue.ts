import { text } from "node:stream/consumers";
import { BadInput } from "../../base/problem.ts";
import { checkSlackSetUp } from "../../config/audience.ts";
import { jobFor } from "../../config/config.ts";
import { checkSource, planRun } from "../../schedule/plan.ts";
import { newQueue } from "../../schedule/queues.ts";
import { ownerOf } from "../../schedule/start.ts";
import { queues } from "../../store/records/queue.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import type { Flags } from "../output.ts";
import { findRepo, withSandboxFlag } from "../repo.ts";

interface QueueFlags extends Flags {
  dryRun?: boolean;
  limit?: string;
  forever?: boolean;
  status?: boolean;
  stop?: boolean;
  restart?: boolean;
  sandbox?: boolean;
  continue?: boolean;
}

export async function main(flags: QueueFlags, repo: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { home, config } = context;
  if (flags.status || flags.stop || flags.restart)
    return (await import("../queue-control.ts")).control(flags, context, repo);
  const { runQueue } = await import("../queueing.ts");
  if (flags.continue) return runQueue(flags, context, queues.element.parse(JSON.parse(await text(process.stdin))));

  if (flags.limit !== undefined && !/^[1-9]\d{0,8}$/.test(flags.limit))
    throw new BadInput(`--limit ${flags.limit} is not a count.`, "Give a whole number, 1 or more.");
  const job = jobFor(config, withSandboxFlag(findRepo(config, repo), flags), "queue");
  checkSource(config, job);
  const plan = planRun(config, job, await catalogueOf(home)("queue"), new Date());
  if (flags.dryRun) return (await import("../dry-run.ts")).dryRun(flags, context, plan);
  checkSlackSetUp(config);
  const { forever = false } = flags;
  const limit = flags.limit ? Number(flags.limit) : forever ? undefined : 1;
  await runQueue(flags, context, newQueue(job, { owner: await ownerOf(context), trigger: "hand", limit, forever }));
}
