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
import { isDue } from "../store/tries.ts";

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
    const unread = await readThread(
      context,
      run,
      proposal,
      reading && (!isOver || reading.at >= closing.at) ? reading : newReading(),
    );
    const withRun = ending && { at: timestamp(), status: "withdrawn" as const, reason: `The run is ${ending.status}.` };
    const closure = isOver && (!unread || isGivenUp(run, proposal, closing.at, unread)) ? closing : withRun;
    if (closure)
      run.proposals.update((proposals) =>
        proposals.filter(({ name }) => name === proposal.name).map((saved) => close(saved, closure)),
      );
  }
}

/** A laptop that wakes days late often ticks before its network is up, so with none the day starts at that tick. */
function isGivenUp(run: RunStore, proposal: Proposal, closedAt: string, unread: Unread): boolean {
  if (unread === "unanswered") return Date.now() > Date.parse(closedAt) + DAY;
  const { failedAt = "" } = askNoticeOf(run.notices.read(), proposal) ?? {};
  if (failedAt >= closedAt) return Date.now() > Date.parse(failedAt) + DAY;
  if (unread === "offline") noteFailedRead(run, proposal, undefined);
  return false;
}

/** Once a message is sent, the tries in its notice are those of reading its thread. */
function noteFailedRead(run: RunStore, proposal: Proposal, nextAt: string | undefined): void {
  run.notices.update((notices) =>
    Object.assign(askNoticeOf(notices, proposal) ?? {}, { failedAt: timestamp(), nextAt }),
  );
}

/** Why a reply may be waiting that could not be read. */
type Unread = "unanswered" | "offline" | "rate-limited";

async function readThread(
  context: Context,
  run: RunStore,
  proposal: Proposal,
  { threads }: Reading,
): Promise<Unread | undefined> {
  const notice = askNoticeOf(run.notices.read(), proposal);
  if (!notice?.message) return notice?.status === "pending" && notice.firstTriedAt ? "unanswered" : undefined;
  if (!isDue(notice)) return "rate-limited";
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
    return undefined;
  } catch (error) {
    if (error instanceof Outage) {
      if (error.retryAfterMs) noteFailedRead(run, proposal, timestamp(Date.now() + error.retryAfterMs));
      return error.offline ? "offline" : "unanswered";
    }
    const problem = asProblem(error);
    if (!problem.code?.startsWith("slack-")) throw error;
    if (!/(thread|message)_not_found$/.test(problem.code))
      raise(context, "replies in Slack threads cannot be read", problem, `replies:${problem.code}`);
    return undefined;
  }
}
