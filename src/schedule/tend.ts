import { applyEffect } from "../approval/apply.ts";
import { closeIfClaimLost, keepClaims } from "../approval/claims.ts";
import { hasLapsed, useGrants } from "../approval/grants/use.ts";
import { recheckWaiting } from "../approval/recheck.ts";
import { timestamp } from "../base/time.ts";
import { deliver } from "../notify/deliver.ts";
import type { Context } from "../store/home.ts";
import { howToStartOver } from "../store/records/checkpoint.ts";
import { isSettled, type Proposal, wentUnanswered } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { isDue } from "../store/tries.ts";
import { collectAnswers, type Reading } from "./answers.ts";
import { pauseAt } from "./pauses.ts";
import { isUntold } from "./queue-failures.ts";
import { retire } from "./retire.ts";

/** All that a pass does for one run short of working on it. The caller holds the errand lock. */
export async function tend(context: Context, run: RunStore, reading: Reading | undefined): Promise<void> {
  await collectAnswers(context, run, reading);
  const judged = run.proposals.read().map(({ name }) => name);
  await useGrants(context, run);
  await applyApproved(context, run, run.proposals.read());
  await recheckWaiting(context, run);
  closeIfOver(run);
  await applyApproved(context, run, keepClaims(run));
  closeIfClaimLost(run);
  if (isUntold(context.home, run)) return;
  const isPaused = pauseAt(context.home.pauses.read(), timestamp(), run.checkpoint.read().repo) !== undefined;
  await deliver(context, run, { isPaused, judged });
  await retire(context, run);
}

async function applyApproved(context: Context, run: RunStore, proposals: Proposal[]): Promise<void> {
  for (const proposal of proposals.filter(({ status }) => status === "approved")) {
    const { applying, decision } = proposal;
    if (!applying || isDue(applying) || hasLapsed(context.home, decision)) await applyEffect(context, run, proposal);
  }
}

function closeIfOver(run: RunStore): void {
  const { ending, waiting, superseded } = run.checkpoint.read();
  const proposals = run.proposals.read();
  if (ending || !proposals.every(isSettled) || run.isRunning()) return;
  const unanswered = proposals.find(wentUnanswered);
  const hasNews = proposals.some(({ name }) => (waiting ? waiting.proposals.includes(name) : true));
  if (unanswered?.status === "expired") {
    const why = {
      message: "Nobody answered by the deadline, so nothing was done.",
      remedy: howToStartOver(run.checkpoint.read(), "The next period asks again, and so does `sereno run --again`."),
    };
    // One that never reached Slack was not ignored, and its owner must hear so.
    const wasUnseen = run.notices
      .read()
      .some(({ kind, via, status }) => kind === "proposal" && via === "slack" && status === "pending");
    run.end({
      status: "closed",
      tell: wasUnseen,
      why: wasUnseen ? { ...why, message: "Its proposal expired before Slack could be reached." } : why,
    });
  } else if (unanswered || (superseded && !hasNews)) {
    const message = superseded ? `The run ${superseded.by} took its place.` : (unanswered?.reason ?? "");
    run.end({ status: "closed", why: { message, remedy: "Nothing." } });
  }
}
