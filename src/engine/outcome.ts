// How a run's process leaves the run: ended, or parked.
import { BadInput, Outage, type Problem } from "../base/problem.ts";
import { timestamp, toMs } from "../base/time.ts";
import type { Context } from "../store/home.ts";
import { howToStartOver } from "../store/records/checkpoint.ts";
import { isBookkeeping } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { recordFailure, toFault } from "../store/tries.ts";
import type { Wait } from "./steps.ts";

export function fail(store: RunStore, problem: Problem, tell = true): void {
  const cause = problem instanceof BadInput ? "input" : problem instanceof Outage ? "outage" : undefined;
  store.end({ status: "failed", why: toFault(problem), tell, cause });
}

/** The routine returned. An approval that came to nothing is not a success, whatever the routine made of it. */
export function finish(store: RunStore): void {
  const proposals = store.proposals.read();
  const failed = proposals.find(({ status }) => status === "failed");
  const last = proposals.findLast((proposal) => !isBookkeeping(proposal));
  if (failed) {
    const { message = failed.reason, remedy = "", code } = failed.applying?.error ?? {};
    store.end({
      status: "failed",
      tell: true,
      why: { message: `It was approved, but not done: ${message}`, remedy, code },
    });
  } else if (last?.status === "stale" && last.decision) {
    const message = `It was approved, but had gone stale, so it was not done. ${last.reason}`;
    const usual = "The next period asks afresh, and so does `sereno run --again`.";
    store.end({
      status: "closed",
      tell: true,
      why: { message, remedy: howToStartOver(store.checkpoint.read(), usual) },
    });
  } else {
    store.end({ status: "done" });
  }
}

export function park({ config }: Context, store: RunStore, waits: Wait[], attended: boolean): void {
  const [trouble] = waits.flatMap((wait) => ("trouble" in wait ? [wait.trouble] : []));
  const timers = waits.filter((wait) => "wakeAt" in wait);
  const isSpent = store.checkpoint.update((saved) => {
    if (saved.ending) return false;
    saved.outages = trouble && (saved.outages ?? { attempts: 0, firstTriedAt: timestamp() });
    if (trouble && saved.outages) {
      // A full disk passes as an outage does, once someone makes room.
      const outage = trouble instanceof Outage ? trouble : new Outage(trouble.message, { offline: true });
      const isOverdue = Date.now() - Date.parse(saved.outages.firstTriedAt ?? "") > toMs(saved.expiresIn);
      if (!recordFailure(saved.outages, outage, config.retry) || isOverdue || (attended && trouble === outage))
        return true;
      timers.push({ wakeAt: saved.outages.nextAt ?? timestamp(), reason: trouble.message });
    }
    const [soonest] = timers.sort((a, b) => Date.parse(a.wakeAt) - Date.parse(b.wakeAt));
    saved.waiting = {
      since: timestamp(),
      proposals: waits.flatMap((wait) => ("proposal" in wait ? [wait.proposal] : [])),
      ...soonest,
      ...waits.find((wait) => "held" in wait),
    };
    return false;
  });
  if (isSpent && trouble) fail(store, trouble);
}
