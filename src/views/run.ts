import { type Block, type Line, list, spansOf } from "../base/blocks.ts";
import { plural, shellWord } from "../base/text.ts";
import { formatSpan } from "../base/time.ts";
import type { Notice } from "../store/records/notice.ts";
import { isBookkeeping, isQuestion, isSettled, type Proposal } from "../store/records/proposal.ts";
import { report as reportSchema, type Step, type StoredReport } from "../store/records/work.ts";
import { agentBlocks, agentFacts } from "./agents.ts";
import { describeOutcome } from "./decision.ts";
import { handleOf } from "./handle.ts";
import { askFacts, changeFacts, type Fact, findings, heading, missedBlocks, runFacts } from "./proposal.ts";
import { latestCommit, type RunRecords } from "./records.ts";

export interface ShowOptions {
  /** With the report's details, and every earlier question and gate. */
  whole: boolean;
  /** What a killed run had changed and not yet committed. */
  unsavedFiles?: string[];
}

/** A run on one screen: who authorised what, which proof passed, and where to resume. */
export function runBlocks(records: RunRecords, { whole, unsavedFiles = [] }: ShowOptions): Block[] {
  const { checkpoint, status } = records;
  const proposals = records.proposals.filter((proposal) => !isBookkeeping(proposal));
  const report = records.reports.at(-1) ?? plannedReport(records);
  const commit = latestCommit(records);
  const latest = proposals.at(-1);
  const why = checkpoint.ending?.why;
  // The last two are the one just decided and the one that followed.
  const folded = whole ? [] : proposals.slice(0, -2).filter(isPastGateOrQuestion);
  const earlier: Line = [
    `${plural(folded.length, "question or gate", "questions and gates")}, in `,
    { code: `sereno show ${handleOf(checkpoint.id)}` },
  ];
  return [
    heading(checkpoint, report?.summary ?? checkpoint.routine),
    ...findings(records, report, commit),
    ...list("Residual risk", latest?.risk ?? []),
    ...(whole ? [...(report?.details ?? []), ...agentBlocks(records)] : []),
    ...missedBlocks(checkpoint),
    ...list("Changed, and not yet committed", unsavedFiles),
    {
      type: "facts",
      facts: [
        ...runFacts(checkpoint),
        ...changeFacts(records, commit),
        ...agentFacts(records),
        ...progressFacts(records),
        ...(folded.length > 0 ? [["Earlier", earlier] satisfies Fact] : []),
      ],
    },
    ...proposals
      .filter((proposal) => !folded.includes(proposal))
      .map((proposal): Block => {
        const outcome: Fact[] = proposal.status === "pending" ? [] : [["Outcome", describeOutcome(proposal)]];
        return { type: "facts", facts: [...askFacts(proposal), ...outcome] };
      }),
    ...bookkeeping(records),
    ...list("Not delivered", records.notices.filter(isUndelivered).map(describeNotice)),
    {
      type: "facts",
      facts: [
        ...(why ? [[status === "failed" ? "Failed" : "Closed", why.message] satisfies Fact] : []),
        ["Next", nextStep(records)],
      ],
    },
  ];
}

function isPastGateOrQuestion(proposal: Proposal): boolean {
  return isSettled(proposal) && (isQuestion(proposal) || proposal.effect.kind === "sign");
}

/** One line for all that went well, since `replay` has each. */
function bookkeeping({ proposals }: RunRecords): Block[] {
  const kept = proposals.filter(isBookkeeping);
  const done = kept.filter(({ status }) => status === "applied");
  const tally = [...new Set(done.map(({ effect }) => effect.kind))].map(
    (kind) => `${kind} ×${done.filter(({ effect }) => effect.kind === kind).length}`,
  );
  return list("Bookkeeping", [
    ...(done.length > 0 ? [`${tally.join(", ")}, on the authority of ${done[0]?.decision?.by}.`] : []),
    ...kept
      .filter((proposal) => !done.includes(proposal))
      .map((proposal) => [`${proposal.description} `, ...spansOf(describeOutcome(proposal))]),
  ]);
}

/** Until there is a report, what the routine chose to do. */
function plannedReport({ work }: RunRecords): StoredReport | undefined {
  const step = work.steps.find(({ kind }) => kind === "select");
  const chosen = reportSchema.safeParse(step?.result).data;
  return step && chosen && { ...chosen, summary: `${chosen.summary} (planned, not done)`, at: step.startedAt };
}

function progressFacts({ status, checkpoint: { limits }, work: { steps }, spent }: RunRecords): Fact[] {
  if (status === "done" || status === "closed" || status === "waiting") return [["Status", status]];
  const finished = steps.filter(isFinished).map(({ name }) => name);
  const time = formatSpan(Math.max(0, limits.timeMs - spent.timeMs));
  return [
    ["Status", status],
    ["Finished", finished.join(", ") || "no step yet"],
    ["Phase", unfinished(steps) || "between steps"],
    [
      "Limits left",
      `${time} of ${formatSpan(limits.timeMs)}; ${Math.max(0, limits.attempts - spent.attempts)} of ${limits.attempts} attempts`,
    ],
  ];
}

function isFinished({ endedAt, error }: Step): boolean {
  return endedAt !== undefined && !error;
}

function unfinished(steps: Step[]): string {
  return steps.flatMap((step) => (isFinished(step) ? [] : [step.name])).join(", ");
}

function isUndelivered({ status, error }: Notice): boolean {
  return status === "failed" || (status === "pending" && error !== undefined);
}

export function describeNotice({ kind, via, status, attempts, error, nextAt }: Notice): Line {
  const what = `The ${kind} notice (${via}), ${status} after attempt ${attempts}`;
  if (!error || status === "sent") return `${what}.`;
  return status === "pending" && nextAt
    ? [`${what}: ${error.message} Next try `, { time: nextAt }, "."]
    : `${what}: ${error.message} ${error.remedy}`;
}

export function nextStep({ status, checkpoint, proposals, work }: RunRecords): Line {
  const { id, ending, waiting } = checkpoint;
  const command = (verb: string, rest = ""): { code: string } => ({ code: `sereno ${verb} ${handleOf(id)}${rest}` });
  const [pending, another] = proposals.filter((proposal) => proposal.status === "pending");
  if (pending && isQuestion(pending))
    return command("answer", `${another ? ` --proposal ${shellWord(pending.name)}` : ""} "…"`);
  const revise = pending?.revise === undefined ? [] : [", ", command("revise", ' "…"')];
  const verdicts = [command("approve"), ...revise, " or ", command("reject")];
  if (pending?.effect.kind === "sign") return ["Read or edit the files, then ", ...verdicts];
  if (pending) return [command("diff"), " to read it, then ", ...verdicts];
  if (ending) return ending.why?.remedy ?? "Nothing.";
  if (waiting?.held) return { code: waiting.held.command };
  if (status === "running") return [command("logs"), " shows its progress; ", command("stop"), " ends it."];
  if (status === "interrupted")
    return [command("resume"), ` or the next tick goes on from ${unfinished(work.steps) || "the next step"}.`];
  const when: Line = waiting?.wakeAt ? ["A tick goes on after ", { time: waiting.wakeAt }] : ["The next tick goes on"];
  return [waiting?.reason ? `${waiting.reason} ` : "", ...when, ", or ", command("resume"), " now."];
}
