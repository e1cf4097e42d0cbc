import type { CallRecord } from "../store/records/agent.ts";
import type { Checkpoint, Spent } from "../store/records/checkpoint.ts";
import type { Listing } from "../store/records/listing.ts";
import type { Notice } from "../store/records/notice.ts";
import type { Proposal } from "../store/records/proposal.ts";
import { agentResult, change, proof, type StoredProof, type StoredReport, type Work } from "../store/records/work.ts";
import type { RunStore } from "../store/run.ts";
import type { Change } from "../workspace/types.ts";

export type RunStatus = "running" | "interrupted" | "waiting" | "done" | "failed" | "closed";

/** Everything stored about a run. Every view is computed from this. */
export interface RunRecords {
  status: RunStatus;
  checkpoint: Checkpoint;
  work: Work;
  agents: CallRecord[];
  spent: Spent;
  reports: StoredReport[];
  proposals: Proposal[];
  notices: Notice[];
}

export function readRun(run: RunStore): RunRecords {
  const checkpoint = run.checkpoint.read();
  return {
    status: statusOf(run, checkpoint),
    checkpoint,
    work: run.work.read(),
    agents: run.agents.read(),
    spent: run.spent.read(),
    reports: run.reports(),
    proposals: run.proposals.read(),
    notices: run.notices.read(),
  };
}

/** Only the lock can tell a run that is at work from one that was killed. */
export function statusOf(run: RunStore, { ending, waiting }: Listing): RunStatus {
  if (ending) return ending.status;
  if (waiting) return "waiting";
  if (run.isRunning()) return "running";
  return run.spent.exists() ? "interrupted" : "waiting";
}

export function changesOf({ work }: Pick<RunRecords, "work">): Change[] {
  return work.steps.flatMap(({ kind, result }) => {
    if (!result) return [];
    return kind === "agent" ? (agentResult.parse(result).change ?? []) : kind === "change" ? change.parse(result) : [];
  });
}

export function changeAt(records: Pick<RunRecords, "work">, commit: string | undefined): Change | undefined {
  return changesOf(records).findLast((found) => found.commit === commit);
}

export function proofsOf({ work }: Pick<RunRecords, "work">): StoredProof[] {
  return work.steps.flatMap(({ kind, result }) => (kind === "check" && result ? [proof.parse(result)] : []));
}

/** The commit that the run is about: the one last proposed, else the one last made. */
export function latestCommit(records: RunRecords): string | undefined {
  return records.proposals.findLast(({ effect }) => effect.commit)?.effect.commit ?? changesOf(records).at(-1)?.commit;
}
