import { type Line, spansOf } from "../base/blocks.ts";
import { shortCommit } from "../base/text.ts";
import { isQuestion, type Proposal } from "../store/records/proposal.ts";
import { describeCall, describeSubAgents } from "./agents.ts";
import { describeDecision, describeResult } from "./decision.ts";
import { describeChange, describeCheck } from "./proof.ts";
import { changesOf, type RunRecords } from "./records.ts";
import { describeNotice } from "./run.ts";

export interface Moment {
  at: string;
  text: Line;
}

/** Everything that happened in a run, in order, from its records. */
export function timeline(records: RunRecords): Moment[] {
  const { checkpoint, work, reports, proposals, notices } = records;
  const { routine, version, owner, trigger, start, ending, createdAt } = checkpoint;
  const from = start ? `, from ${shortCommit(start.commit)} on ${start.base}` : "";
  const moments: Moment[] = [
    {
      at: createdAt,
      text: `${routine} version ${version} started ${trigger === "hand" ? "by hand" : "on schedule"} for ${owner}${from}.`,
    },
    ...checkpoint.events,
    ...work.steps.flatMap((step): Moment[] => {
      const { name, kind, startedAt, endedAt, error } = step;
      if (!endedAt) return [{ at: startedAt, text: `Step ${name} began, and has not ended.` }];
      if (error) return [{ at: endedAt, text: `Step ${name} failed: ${error.message}` }];
      const [change] = changesOf({ work: { steps: [step], checks: [] } });
      if (change)
        return [{ at: endedAt, text: `Step ${name} made ${shortCommit(change.commit)}, ${describeChange(change)}` }];
      return kind === "check" ? [] : [{ at: endedAt, text: `Step ${name} ended.` }];
    }),
    ...records.agents.flatMap((call) => {
      const at = call.turns[0]?.startedAt;
      const transcripts = call.turns.map(({ transcript }) => transcript).join(", ");
      const texts = [`Agent ${describeCall(call)} Transcript: ${transcripts}.`, ...describeSubAgents(call)];
      return at ? texts.map((text) => ({ at, text })) : [];
    }),
    ...work.checks.map((check) => ({
      at: check.startedAt,
      text: [...spansOf(describeCheck(check)), `, on ${shortCommit(check.commit)}`],
    })),
    ...reports.map(({ at, summary }) => ({ at, text: `Report: ${summary}` })),
    ...proposals.flatMap((proposal) => proposalMoments(records, proposal)),
    ...notices.map((notice) => ({ at: notice.settledAt ?? notice.createdAt, text: describeNotice(notice) })),
    ...(ending
      ? [{ at: ending.at, text: `The run ended: ${ending.status}. ${ending.why?.message ?? ""}`.trim() }]
      : []),
  ];
  return moments.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function proposalMoments({ work }: RunRecords, proposal: Proposal): Moment[] {
  const { createdAt, description, digest, decision, settledAt, status, reason, effect } = proposal;
  const moments: Moment[] = [{ at: createdAt, text: `Asked: ${description} Digest ${digest.slice(0, 12)}.` }];
  if (decision) {
    const ran = work.checks.filter(
      (check) => check.commit === effect.commit && check.stage === "check" && check.startedAt <= createdAt,
    );
    const passed = [...new Map(ran.map((check) => [check.command, check])).values()].filter(
      ({ exitCode }) => exitCode === 0,
    );
    const proof = effect.commit
      ? ` Passed on ${shortCommit(effect.commit)}: ${passed.map(({ command }) => command).join(", ") || "no check"}.`
      : "";
    moments.push({
      at: decision.at,
      text: [...describeDecision(decision), ` Digest ${decision.digest.slice(0, 12)}.${proof}`],
    });
  }
  if (settledAt && status !== "rejected" && status !== "revised" && !(decision && isQuestion(proposal))) {
    const outcome = status === "applied" ? describeResult(proposal) : [`The proposal is ${status}.`];
    moments.push({ at: settledAt, text: [...outcome, reason ? ` ${reason}` : ""] });
  }
  return moments;
}
