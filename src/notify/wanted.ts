import type { Notice } from "../store/records/notice.ts";
import { isBookkeeping, type Proposal } from "../store/records/proposal.ts";
import { changeAt, proofsOf, type RunRecords } from "../views/records.ts";
import type { NewNotice } from "./outbox.ts";

export type Attachment = "diff" | "log" | "details";

/** The notice that carries a proposal's Slack message. */
export function askNoticeOf(notices: Notice[], { name }: Pick<Proposal, "name">): Notice | undefined {
  return notices.find(({ kind, via, about }) => kind === "proposal" && via === "slack" && about?.proposal === name);
}

/**
 * The notices that a run's records call for. They are worked out afresh on each pass and added by key,
 * so no crash between saving a fact and queueing its notice can lose or double one.
 */
export function wantedNotices(records: RunRecords, channels: Notice["via"][]): NewNotice[] {
  const { checkpoint, proposals, reports, notices } = records;
  const { id, repo, routine, ending, missed, trigger, queued, askedBy } = checkpoint;
  // Someone who runs it by hand reads the terminal. Someone who starts a queue walks away.
  const ways = channels.filter((via) => via === "slack" || trigger === "schedule" || queued || askedBy);
  const each = (key: string, notice: Omit<NewNotice, "key" | "via">): NewNotice[] =>
    ways.map((via) => ({ ...notice, key: `${key}/${via}`, via }));

  const wanted = [
    ...reports.flatMap(({ notify }, report) => {
      const isFinal =
        report < reports.length - 1 || ending || checkpoint.waiting?.proposals.length || checkpoint.waiting?.wakeAt;
      const isShown = proposals.some((proposal) => proposal.report === report && !isBookkeeping(proposal));
      return notify && isFinal && !isShown ? each(`report/${report}`, { kind: "report", about: { report } }) : [];
    }),
    ...proposals.flatMap((proposal) => [
      ...(isNews(proposal)
        ? each(`proposal/${proposal.name}`, { kind: "proposal", about: { proposal: proposal.name } })
        : []),
      ...followUps(records, proposal),
    ]),
  ];
  if (ending?.tell && ending.why) {
    const alarm = {
      ...ending.why,
      title: `${repo.name}: the ${routine} run ${ending.status}`,
      code: ending.why.code ?? id,
    };
    wanted.push(...each(`failure/${ending.at}`, { kind: "failure", alarm }));
  }
  const saysNothingElse = wanted.length === 0 && notices.every(({ kind }) => kind === "missed");
  if (ending && missed.length > 0 && saysNothingElse && !checkpoint.superseded)
    wanted.push(...each("missed", { kind: "missed" }));
  return wanted;
}

/** One that a person settled elsewhere needs no message; one that a grant decided is announced. */
export function isNews({ status, decision }: Proposal): boolean {
  return status === "pending" || decision?.via === "grant";
}

function followUps(records: RunRecords, proposal: Proposal): NewNotice[] {
  const asked = askNoticeOf(records.notices, proposal);
  if (!asked?.message || asked.handedTo) return [];
  const { name, status, effect } = proposal;
  const has: Record<Attachment, unknown> = {
    diff: changeAt(records, effect.commit),
    log: proofsOf(records).some(({ failure }) => failure),
    details: records.reports[proposal.report]?.details?.length,
  };
  const attachments = asked.inheritedAt ? [] : (["diff", "log", "details"] as const).filter((part) => has[part]);
  const isOutdated = asked.shows !== status;
  return [
    ...attachments.map(
      (part): NewNotice => ({
        key: `${part}/${name}`,
        kind: "attachment",
        via: "slack",
        about: { proposal: name, part },
      }),
    ),
    ...(isOutdated
      ? [
          {
            key: `update/${name}/${status}/${proposal.settledAt ?? ""}`,
            kind: "update",
            via: "slack",
            about: { proposal: name },
          } as const,
        ]
      : []),
  ];
}
