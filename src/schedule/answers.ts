// Collects thread replies, and closes what has gone unanswered.
import { Refused, recordDecision } from "../approval/decide.ts";
import { close, closingOf } from "../approval/states.ts";
import { asProblem, Outage } from "../base/problem.ts";
import { DAY, hasPassed, timestamp } from "../base/time.ts";
import { raise } from "../notify/alerts.ts";
import { subjectOf } from "../notify/ask.ts";
import { decisionsIn, type ThreadCache } from "../notify/slack/replies.ts";
import { askNoticeOf } from "../notify/wanted.ts";
import type { Context } from "../store/home.ts";
import type { Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";

/** Threads as they stood at one moment. Nothing said after it is in them. */
export interface Reading {
  at: string;
  threads: ThreadCache;
}

export function newReading(): Reading {
  return { at: timestamp(), threads: new Map() };
}

/** Records what the threads say. Comes before a decision from elsewhere, since a reply that is there came first. */
export async function hearReplies(context: Context, run: RunStore): Promise<void> {
  for (const proposal of run.proposals.read().filter(({ status }) => status === "pending"))
    await readThread(context, run, proposal, newReading());
}

/** With no `reading`, a thread is read only once its deadline has passed. */
export async function collectAnswers(context: Context, run: RunStore, reading: Reading | undefined): Promise<void> {
  for (const proposal of run.proposals.read().filter(({ status }) => status === "pending")) {
    const { superseded, ending } = run.checkpoint.read();
    const closing = closingOf(proposal, superseded);
    const isOver = hasPassed(closing.at);
    if (!reading && !isOver && !ending) continue;
    // A thread that was read before the deadline says nothing of its last moments.
    const isKnown = await readThread(
      context,
      run,
      proposal,
      reading && (!isOver || reading.at >= closing.at) ? reading : newReading(),
    );
    const isGivenUp = Date.now() > Date.parse(closing.at) + DAY;
    const withRun = ending && { at: timestamp(), status: "withdrawn" as const, reason: `The run is ${ending.status}.` };
    const closure = isOver && (isKnown || isGivenUp) ? closing : withRun;
    if (closure)
      run.proposals.update((proposals) =>
        proposals.filter(({ name }) => name === proposal.name).map((saved) => close(saved, closure)),
      );
  }
}

/** False if a reply may be waiting that could not be read. */
async function readThread(context: Context, run: RunStore, proposal: Proposal, { threads }: Reading): Promise<boolean> {
  const notice = askNoticeOf(run.notices.read(), proposal);
  if (!notice?.message) return !(notice?.status === "pending" && notice.firstTriedAt);
  const { message, inheritedAt } = notice;
  const subject = message.morning && subjectOf(context, run.checkpoint.read());
  try {
    for (const decision of await decisionsIn(
      context.config,
      proposal,
      { message, subject, notBefore: inheritedAt },
      threads,
    )) {
      try {
        recordDecision(context, run, proposal.name, decision);
      } catch (error) {
        // Anyone may talk in a thread.
        if (!(error instanceof Refused)) throw error;
      }
    }
    return true;
  } catch (error) {
    if (error instanceof Outage) return false;
    const problem = asProblem(error);
    if (!problem.code?.startsWith("slack-")) throw error;
    if (!/(thread|message)_not_found$/.test(problem.code))
      raise(context, "replies in Slack threads cannot be read", problem, `replies:${problem.code}`);
    return true;
  }
}
