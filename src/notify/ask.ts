// A proposal's own Slack message: posted once, then edited as the proposal moves on.
import { digest } from "../base/digest.ts";
import { Outage } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import { Damaged } from "../store/document.ts";
import type { Context } from "../store/home.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";
import type { Message, Notice } from "../store/records/notice.ts";
import { type Proposal, wentUnanswered } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { proposalBlocks } from "../views/proposal.ts";
import type { RunRecords } from "../views/records.ts";
import { type SlackMessage, toSlack } from "../views/slack.ts";
import { enterInMorning, morningOf } from "./morning.ts";
import type { Delivery } from "./outbox.ts";
import { type Place, postingOf } from "./send.ts";
import { controls } from "./slack/controls.ts";
import { findPosted, postOnce, updateMessage } from "./slack/messages.ts";
import { askNoticeOf, isNews } from "./wanted.ts";

const NIGHTS_BACK = 7;

/** What a reply in a shared thread must name: the repository, and the routine if it has several. */
export function subjectOf({ config }: Context, { repo, routine }: Checkpoint): string {
  const hasOthers = config.jobs.some((job) => job.repo.name === repo.name && job.cron && job.routine !== routine);
  return hasOthers ? `${repo.name}/${routine}` : repo.name;
}

export async function postProposal(
  context: Context,
  records: RunRecords,
  proposal: Proposal,
  notice: Notice,
  to: string,
): Promise<Delivery> {
  const { checkpoint } = records;
  if (!isNews(proposal) && !notice.firstTriedAt) return { status: "dropped" };
  const inherited = await inherit(context, records, proposal, to).catch((error: unknown) => {
    // An earlier run's damage must not stop this one from asking.
    if (error instanceof Damaged) return undefined;
    throw error;
  });
  if (inherited) return inherited;
  const morning = morningOf(context, checkpoint, to);
  const place: Place = morning ? await enter(context, records, proposal, morning) : { to };
  const posting = postingOf(notice, checkpoint.id, place);
  // An earlier try may have posted it with buttons, so only a fresh post is known to show today's status.
  const found = await findPosted(context.config, posting);
  if (found) return { message: { ...found, morning }, shows: "pending" };
  if (!isNews(proposal)) return { status: "dropped" };
  const message = await postOnce(
    context.config,
    { ...posting, firstTriedAt: undefined },
    content(context, records, proposal, morning),
  );
  return { message: { ...message, morning }, shows: proposal.status };
}

export async function refreshProposal(
  context: Context,
  records: RunRecords,
  proposal: Proposal,
  message: Message,
): Promise<void> {
  await updateMessage(context.config, message, content(context, records, proposal, message.morning));
  if (message.morning) await enter(context, records, proposal, message.morning);
}

function enter(
  context: Context,
  { checkpoint, reports }: RunRecords,
  proposal: Proposal,
  morning: string,
): Promise<Place> {
  const summary = reports[proposal.report]?.summary ?? proposal.description;
  const repo = subjectOf(context, checkpoint);
  return enterInMorning(context, morning, repo, { repo, summary, status: proposal.status });
}

function content(context: Context, records: RunRecords, proposal: Proposal, morning: string | undefined): SlackMessage {
  const { text, blocks } = toSlack(proposalBlocks(records, proposal));
  const buttons = context.config.secrets.SLACK_APP_TOKEN !== undefined;
  const subject = morning && subjectOf(context, records.checkpoint);
  return { text, blocks: [...blocks, ...controls(proposal, { run: records.checkpoint.id, buttons, subject })] };
}

/** The same question, unanswered on an earlier night, is asked in its old message, so that nobody is pinged twice. */
async function inherit(
  context: Context,
  records: RunRecords,
  proposal: Proposal,
  to: string,
): Promise<Delivery | undefined> {
  const { id } = records.checkpoint;
  const earlier = findTwin(context, records.checkpoint, proposal);
  if (!earlier) return undefined;
  const { run, twin } = earlier;
  return run.onErrand(async () => {
    const { message, handedTo = id } = askNoticeOf(run.notices.read(), twin) ?? {};
    const isSamePlace = message && (message.channel === to || (/^[UW]/.test(to) && message.channel.startsWith("D")));
    if (!isSamePlace || handedTo !== id) return undefined;
    if (twin.status === "pending")
      throw new Outage(`The thread of ${run.id} has not been read yet.`, { code: "slack-down" });
    const inheritedAt = timestamp();
    run.notices.update((notices) => Object.assign(askNoticeOf(notices, twin) ?? {}, { handedTo: id }));
    try {
      await refreshProposal(context, records, proposal, message);
    } catch (error) {
      // Someone deleted it, or it is too old to edit.
      if (error instanceof Outage) throw error;
      return undefined;
    }
    return { message, shows: proposal.status, inheritedAt };
  });
}

function findTwin(
  { home }: Context,
  checkpoint: Checkpoint,
  { effect }: Proposal,
): { run: RunStore; twin: Proposal } | undefined {
  const gist = ({ kind, repository, base, commit, question }: Proposal["effect"]): string =>
    digest([kind, repository, base, commit, question]);
  for (let id = checkpoint.predecessor, back = 0; id && back < NIGHTS_BACK; back++) {
    const run = home.run(id);
    const twin = run.proposals.read().findLast((found) => gist(found.effect) === gist(effect));
    // A damaged run is off the loop's list, so nothing would ever settle its proposal.
    if (twin) return (twin.status === "pending" ? home.isOpen(id) : wentUnanswered(twin)) ? { run, twin } : undefined;
    id = run.checkpoint.read().predecessor;
  }
  return undefined;
}
