import { text } from "node:stream/consumers";
import { type Block, list } from "../../base/blocks.ts";
import { BadInput, Problem } from "../../base/problem.ts";
import { checkSlackSetUp } from "../../config/audience.ts";
import { jobFor } from "../../config/config.ts";
import { identityOf } from "../../config/repo.ts";
import { checkSource, planRun } from "../../schedule/plan.ts";
import { holdsSlot, isLive, newQueue, nextLookOf } from "../../schedule/queues.ts";
import { ownerOf } from "../../schedule/start.ts";
import type { Context } from "../../store/home.ts";
import { type Queue, queues } from "../../store/records/queue.ts";
import { rowsOf } from "../../views/summary.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { type Flags, print } from "../output.ts";
import { standingBlocks } from "../queue-words.ts";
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
  if (flags.status || flags.stop || flags.restart) return control(flags, context, repo);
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

/** With no repository named, it is about every queue. */
function control(flags: QueueFlags, { home, config }: Context, repo: string | undefined): void {
  const identity = repo && identityOf(findRepo(config, repo));
  const chosen = (all: Queue[]): Queue[] =>
    all.filter((queue) => isLive(home, queue) && (!identity || identityOf(queue.repo) === identity));
  if (!flags.status) {
    if (chosen(home.queues.read()).length === 0)
      throw new Problem("No queue is running.", "`sereno queue` starts one.");
    home.queues.update((all) => {
      // Every tick starts on the installed code, so a scheduled queue has nothing to restart.
      for (const queue of chosen(all))
        if (flags.stop) queue.asked = "stop";
        else if (queue.trigger === "hand") queue.asked ??= "restart";
    });
  }
  const live = chosen(home.queues.read());
  const shown = live.map((queue) => {
    const { id, routine, trigger, limit, forever, taken, asked, halted, trouble } = queue;
    const runs = rowsOf(queue.runs.map((run) => home.run(run)));
    const slot = holdsSlot(home, queue) ? queue.slot : undefined;
    return {
      id,
      routine,
      repo: queue.repo.name,
      slot,
      trigger,
      limit,
      forever,
      taken,
      asked,
      halted,
      trouble,
      nextLook: nextLookOf(queue),
      runs,
    };
  });
  print(flags, { queues: shown }, (): Block[] | string => {
    if (shown.length === 0) return "No queue is running.";
    return shown.flatMap(({ routine, repo: name, slot, limit, taken, asked, nextLook, trouble, runs }) => [
      ...list(`${name}: ${routine}, ${slot ? `in slot ${slot}` : "scheduled"}`, [
        `Has taken ${taken}${limit ? ` of ${limit}` : ""}.${asked ? ` It will ${asked} after the current issue.` : ""}`,
        ...(nextLook
          ? [[trouble?.message ?? "Nothing more to take.", " It looks again ", { time: nextLook }, "."]]
          : []),
      ]),
      ...runs.flatMap(({ id }) => standingBlocks(home.run(id))),
    ]);
  });
}
