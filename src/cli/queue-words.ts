// What a queue says of its runs in the terminal.
import { isBookkeeping, isSettled } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { describeOutcome } from "../views/decision.ts";
import { toPlain } from "../views/plain.ts";
import { readRun } from "../views/records.ts";
import { nextStep } from "../views/run.ts";

/** Where it stands, and what it waits for. */
export function standing(run: RunStore): string {
  const records = readRun(run);
  const { status, proposals, reports, checkpoint } = records;
  const pending = proposals.find((proposal) => proposal.status === "pending");
  const gist = checkpoint.ending?.why?.message ?? reports.at(-1)?.summary.replace(/\.?$/, ".");
  const next = pending ? `${pending.description} ${toPlain(nextStep(records))}` : checkpoint.waiting?.reason;
  return [`${run.id}: ${status}.`, gist, !checkpoint.ending && next].filter(Boolean).join(" ");
}

/** What became of each decision on it, by the proposal's name. */
export function outcomes(run: RunStore): [name: string, text: string][] {
  return run.proposals
    .read()
    .filter((proposal) => proposal.decision && isSettled(proposal) && !isBookkeeping(proposal))
    .map((proposal) => [proposal.name, `${run.id}: ${toPlain(describeOutcome(proposal))}`]);
}
