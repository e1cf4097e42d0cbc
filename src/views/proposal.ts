import { type Block, type Line, list } from "../base/blocks.ts";
import { shortCommit } from "../base/text.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";
import { isQuestion, type Proposal } from "../store/records/proposal.ts";
import type { StoredReport } from "../store/records/work.ts";
import { agentFacts } from "./agents.ts";
import { describeOutcome } from "./decision.ts";
import { describeChange, describeSandbox, proofBlocks } from "./proof.ts";
import { changeAt, type RunRecords } from "./records.ts";

export type Fact = [string, Line];

const MISSED_SHOWN = 10;

const START_SOURCES = {
  remote: "",
  "no-remote": " (the local copy: there is no remote)",
  unreachable: " (the local copy: the remote could not be reached)",
};

/** The whole question, for a reader with no other context. What changes comes first. */
export function proposalBlocks(records: RunRecords, proposal: Proposal): Block[] {
  const { checkpoint } = records;
  const { effect, risk } = proposal;
  const report = records.reports[proposal.report];
  const outcome: Block[] = proposal.status === "pending" ? [] : [{ type: "text", text: describeOutcome(proposal) }];
  const body = isQuestion(proposal)
    ? [heading(checkpoint, "a question"), ...outcome]
    : [
        heading(checkpoint, report?.summary ?? "a proposal"),
        ...outcome,
        ...findings(records, report, effect.commit),
        ...list("Residual risk", risk),
      ];
  return [
    ...body,
    ...missedBlocks(checkpoint),
    { type: "facts", facts: [...runFacts(checkpoint), ...changeFacts(records, effect.commit), ...agentFacts(records)] },
    { type: "facts", facts: askFacts(proposal) },
  ];
}

/** The pull request's text. It leaves out paths and settings of the owner's machine. */
export function pullRequestBlocks(
  records: RunRecords,
  proposal: Pick<Proposal, "effect" | "risk" | "report">,
): Block[] {
  const report = records.reports[proposal.report];
  const { sandbox } = records.checkpoint.repo;
  return [
    ...(report ? [{ type: "text", text: report.summary } as const] : []),
    ...findings(records, report, proposal.effect.commit),
    ...list("Residual risk", proposal.risk),
    ...(report?.details ?? []),
    { type: "facts", facts: [...runFacts(records.checkpoint), ["Sandbox", sandbox === "off" ? "off" : "on"]] },
  ];
}

export function heading({ repo }: Checkpoint, text: string): Block {
  return { type: "heading", text: `${repo.name}: ${text}` };
}

export function findings(records: RunRecords, report: StoredReport | undefined, commit: string | undefined): Block[] {
  return [...(report?.blocks ?? []), ...proofBlocks(records, commit, report?.unknown)];
}

export function missedBlocks({ missed }: Checkpoint): Block[] {
  if (missed.length === 0) return [];
  const earlier = missed.length > MISSED_SHOWN ? `${missed.length - MISSED_SHOWN} from ${missed[0]} on, then ` : "";
  return [
    {
      type: "text",
      text: [{ strong: "Missed:" }, ` there was no run for ${earlier}${missed.slice(-MISSED_SHOWN).join(", ")}.`],
    },
  ];
}

export function runFacts({ id, repo, start, owner }: Checkpoint): Fact[] {
  const from: Line = start
    ? [", from ", { code: shortCommit(start.commit) }, ` on ${start.base}${START_SOURCES[start.from]}`]
    : [];
  return [
    ["Run", { code: id }],
    ["Repository", [repo.name, ...from]],
    ["Owner", owner],
  ];
}

export function changeFacts(records: RunRecords, commit: string | undefined): Fact[] {
  const change = changeAt(records, commit);
  if (!change) return [];
  return [
    ["Change", [{ code: shortCommit(change.commit) }, `, ${describeChange(change)}`]],
    ["Sandbox", describeSandbox(records.checkpoint.repo)],
  ];
}

export function askFacts(proposal: Proposal): Fact[] {
  const asked: Fact = [isQuestion(proposal) ? "Question" : "Effect", proposal.description];
  if (proposal.status !== "pending") return [asked];
  const ungranted: Fact[] = proposal.ungranted ? [["Not granted", proposal.ungranted]] : [];
  return [
    asked,
    ...ungranted,
    ["Deadline", [{ time: proposal.deadline }, ". With no answer it expires, and nothing happens."]],
  ];
}
