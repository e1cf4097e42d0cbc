// What a queue says of its runs in the terminal.
import { type Block, type Line, list } from "../base/blocks.ts";
import { isBookkeeping, isSettled } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { describeOutcome } from "../views/decision.ts";
import { toPlain } from "../views/plain.ts";
import { readRun } from "../views/records.ts";
import { nextStep } from "../views/run.ts";

const THROUGH: Line = ["Approve with ", { code: "--through-merge" }, " to cover its later pushes and its merge too."];

/** Its name and status, then where it stands and what it waits for. */
function standingOf(run: RunStore): { title: string; lines: Line[] } {
  const records = readRun(run);
  const { status, proposals, reports, checkpoint } = records;
  const pending = proposals.find((proposal) => proposal.status === "pending");
  const gist = checkpoint.ending?.why?.message ?? reports.at(-1)?.summary.replace(/\.?$/, ".");
  const next = pending
    ? [pending.description, nextStep(records), pending.through && THROUGH]
    : [checkpoint.waiting?.reason];
  const lines = [gist, ...(checkpoint.ending ? [] : next)].flatMap((line): Line[] => (line ? [line] : []));
  return { title: `${run.id}: ${status}`, lines };
}

export function standing(run: RunStore): string {
  const { title, lines } = standingOf(run);
  return [title, ...lines.map(toPlain)].join("\n  ");
}

export function standingBlocks(run: RunStore): Block[] {
  const { title, lines } = standingOf(run);
  return lines.length > 0 ? list(title, lines) : [{ type: "text", text: title }];
}

/** What became of each decision on it, by the proposal's name. */
export function outcomes(run: RunStore): [name: string, text: string][] {
  return run.proposals
    .read()
    .filter((proposal) => proposal.decision && isSettled(proposal) && !isBookkeeping(proposal))
    .map((proposal) => [proposal.name, `${run.id}: ${toPlain(describeOutcome(proposal))}`]);
}
