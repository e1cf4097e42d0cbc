// The process in which a user's routine names a queue's next run.
import { asProblem, Outage } from "../../base/problem.ts";
import { takeNext } from "../../schedule/take.ts";
import { toFault } from "../../store/tries.ts";
import { giveAnswer } from "../aside.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import type { Flags } from "../output.ts";
import type { Taken } from "../taking.ts";

export async function main(flags: Flags, id: string): Promise<void> {
  giveAnswer(await take(flags, id));
}

async function take(flags: Flags, id: string): Promise<Taken> {
  try {
    const context = openContext(flags);
    const queue = context.home.queues.read().find((found) => found.id === id);
    return queue !== undefined && (await takeNext(context, queue, await catalogueOf(context.home)(queue.routine)));
  } catch (error) {
    return { ...toFault(asProblem(error)), isOutage: error instanceof Outage };
  }
}
