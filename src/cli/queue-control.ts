// queue --status, --stop and --restart.

import { type Block, list } from "../base/blocks.ts";
import { Problem } from "../base/problem.ts";
import { identityOf } from "../config/repo.ts";
import { holdsSlot, isLive, nextLookOf } from "../schedule/queues.ts";
import type { Context, Home } from "../store/home.ts";
import type { Queue } from "../store/records/queue.ts";
import { rowsOf } from "../views/summary.ts";
import { type Flags, print } from "./output.ts";
import { standingBlocks } from "./queue-words.ts";
import { findRepo } from "./repo.ts";

/** With no repository named, it is about every queue. */
export function control(
  flags: Flags & { status?: boolean; stop?: boolean },
  { home, config }: Context,
  repo: string | undefined,
): void {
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
  print(flags, { queues: live.map((queue) => summaryOf(home, queue)) }, () =>
    live.length > 0 ? live.flatMap((queue) => queueBlocks(home, queue)) : "No queue is running.",
  );
}

function slotOf(home: Home, queue: Queue): number | undefined {
  return holdsSlot(home, queue) ? queue.slot : undefined;
}

function summaryOf(home: Home, queue: Queue): object {
  const { id, routine, repo, trigger, limit, forever, taken, asked, halted, trouble } = queue;
  return {
    ...{ id, routine, repo: repo.name, slot: slotOf(home, queue), trigger, limit, forever },
    ...{ taken, asked, halted, trouble, nextLook: nextLookOf(queue) },
    runs: rowsOf(queue.runs.map((run) => home.run(run))),
  };
}

function queueBlocks(home: Home, queue: Queue): Block[] {
  const { routine, repo, limit, taken, asked, trouble, runs } = queue;
  const [slot, time] = [slotOf(home, queue), nextLookOf(queue)];
  return [
    ...list(`${repo.name}: ${routine}, ${slot ? `in slot ${slot}` : "scheduled"}`, [
      `Has taken ${taken}${limit ? ` of ${limit}` : ""}.${asked ? ` It will ${asked} after the current issue.` : ""}`,
      ...(time ? [[trouble?.message ?? "Nothing more to take.", " It looks again ", { time }, "."]] : []),
    ]),
    ...runs.flatMap((id) => standingBlocks(home.run(id))),
  ];
}
