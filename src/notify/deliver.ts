import type { Block } from "../base/blocks.ts";
import { Problem } from "../base/problem.ts";
import { audienceOf } from "../config/audience.ts";
import type { Context } from "../store/home.ts";
import type { Notice } from "../store/records/notice.ts";
import type { Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { describeOutcome } from "../views/decision.ts";
import { handleOf } from "../views/handle.ts";
import { findings, heading, missedBlocks, runFacts } from "../views/proposal.ts";
import { latestCommit, type RunRecords, readRun } from "../views/records.ts";
import { nextStep } from "../views/run.ts";
import { channelsOf, sendAlarm } from "./alerts.ts";
import { postProposal, refreshProposal, subjectOf } from "./ask.ts";
import { attachmentBlocks } from "./attachments.ts";
import { enterInMorning, morningOf } from "./morning.ts";
import { type Delivery, Outbox } from "./outbox.ts";
import { send } from "./send.ts";
import { askNoticeOf, isNews, wantedNotices } from "./wanted.ts";

interface Holds {
  isPaused: boolean;
  /** The proposals that the grants have been tried on. One that the run has made since waits for its turn. */
  judged: string[];
}

/** Gives each due notice of a run one try. The caller holds the errand lock. */
export async function deliver(context: Context, run: RunStore, { isPaused, judged }: Holds): Promise<void> {
  const outbox = new Outbox(context.config, run.notices, run.id);
  for (;;) {
    const records = readRun(run);
    outbox.add(wantedNotices(records, channelsOf(context.config, records.checkpoint.repo)));
    // A pause holds back whatever would ping; an edit does not.
    const notice = outbox.next(
      ({ kind, about }) =>
        (isPaused && records.checkpoint.trigger === "schedule" && kind !== "update") ||
        (kind === "proposal" && !judged.includes(about?.proposal ?? "")),
    );
    if (!notice) return;
    await outbox.attempt(notice, () => sendNotice(context, records, notice));
  }
}

async function sendNotice(context: Context, records: RunRecords, notice: Notice): Promise<Delivery> {
  const { checkpoint } = records;
  const { id, repo, ending } = checkpoint;
  const footer: Block[] = [...missedBlocks(checkpoint), { type: "facts", facts: runFacts(checkpoint) }];
  // A failure that `resume` has since cleared is no longer news.
  if (notice.key.startsWith("failure/") && !notice.key.includes(`/${ending?.at}/`)) return { status: "dropped" };
  if (notice.alarm) {
    const next: Block = {
      type: "text",
      text: [
        { code: `sereno show ${handleOf(id)}` },
        " has the rest; ",
        { code: "sereno status" },
        " lists any other run with this cause.",
      ],
    };
    return sendAlarm(context, notice, notice.alarm, { id, repo, more: [...footer, next] });
  }
  const proposal = records.proposals.find(({ name }) => name === notice.about?.proposal);
  if (proposal) return sendAboutProposal(context, records, notice, proposal);

  const report = records.reports[notice.about?.report ?? -1];
  const summary = report?.summary ?? "missed nights";
  const found = report ? [...findings(records, report, latestCommit(records)), ...(report.details ?? [])] : [];
  const to = notice.via === "slack" ? audienceOf(context.config, repo)?.to : undefined;
  const morning = to && morningOf(context, checkpoint, to);
  const subject = subjectOf(context, checkpoint);
  const place = morning
    ? await enterInMorning(context, morning, `${subject} report`, { repo: subject, summary, status: "told" })
    : to
      ? { to }
      : undefined;
  return send(context.config, notice, id, [heading(checkpoint, summary), ...found, ...footer], place);
}

async function sendAboutProposal(
  context: Context,
  records: RunRecords,
  notice: Notice,
  proposal: Proposal,
): Promise<Delivery> {
  const { config } = context;
  const { checkpoint } = records;
  if (notice.via !== "slack") {
    if (!isNews(proposal)) return { status: "dropped" };
    const title = heading(checkpoint, records.reports[proposal.report]?.summary ?? "a question");
    return send(config, notice, checkpoint.id, [
      title,
      { type: "text", text: proposal.description },
      { type: "text", text: proposal.status === "pending" ? nextStep(records) : describeOutcome(proposal) },
    ]);
  }
  if (notice.kind === "proposal") {
    const to = audienceOf(config, checkpoint.repo)?.to;
    return to ? postProposal(context, records, proposal, notice, to) : { status: "dropped" };
  }
  const { message, handedTo } = askNoticeOf(records.notices, proposal) ?? {};
  if (!message || handedTo) return { status: "dropped" };
  if (notice.about?.part) {
    const blocks = await attachmentBlocks(context, records, proposal, notice.about.part);
    return send(config, notice, checkpoint.id, blocks, { to: message.channel, thread: message.thread ?? message.ts });
  }
  try {
    await refreshProposal(context, records, proposal, message);
    return {};
  } catch (error) {
    // A deleted message has no buttons left to take away.
    if (error instanceof Problem && error.code === "slack-message_not_found") return { status: "dropped" };
    throw error;
  }
}
