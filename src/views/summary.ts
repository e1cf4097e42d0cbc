import { clip } from "../base/text.ts";
import { type Damaged, unlessDamaged } from "../store/document.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";
import type { Fault } from "../store/records/common.ts";
import type { Listing } from "../store/records/listing.ts";
import type { Notice } from "../store/records/notice.ts";
import { isBookkeeping, type Proposal } from "../store/records/proposal.ts";
import type { StoredReport } from "../store/records/work.ts";
import type { RunStore } from "../store/run.ts";
import type { Change, Check } from "../workspace/types.ts";
import { type AgentSummary, summariseCall } from "./agents.ts";
import { changesOf, type RunRecords, type RunStatus, statusOf } from "./records.ts";

/** A run in a list. It needs only the small documents. */
export interface RunRow {
  id: string;
  status: RunStatus;
  routine: string;
  repo: string;
  owner: string;
  createdAt: string;
  /** Periods passed over since the run before. */
  missed: string[];
  /** Why it failed or closed. */
  error: Fault | undefined;
  proposals: Proposal[];
}

/** A run as `--json` gives it. Scripts rely on these names. */
export interface RunSummary extends RunRow {
  version: number;
  period: string | undefined;
  startCommit: string | null;
  report: StoredReport | null;
  changes: Change[];
  setup: Check[];
  checks: Check[];
  agents: AgentSummary[];
  notices: Notice[];
  limits: Checkpoint["limits"];
  spent: { timeMs: number; attempts: number };
  waiting: Checkpoint["waiting"];
}

/** A damaged run is listed as failed, with its file named, and hides no other. */
export function rowsOf(runs: RunStore[]): RunRow[] {
  return runs.map((run) =>
    unlessDamaged(
      () => rowOfRun(run),
      (damage) => damagedRow(run, damage),
    ),
  );
}

function damagedRow({ id }: RunStore, { message, remedy }: Damaged): RunRow {
  const unknown = { routine: "", repo: "", owner: "", createdAt: "", missed: [], proposals: [] };
  return { id, status: "failed", ...unknown, error: { message, remedy } };
}

function rowOfRun(run: RunStore): RunRow {
  const checkpoint = run.listing.read();
  return toRow(checkpoint, statusOf(run, checkpoint), run.proposals.read());
}

function toRow(checkpoint: Listing, status: RunStatus, proposals: Proposal[]): RunRow {
  const { id, routine, repo, owner, createdAt, missed, ending } = checkpoint;
  return { id, status, routine, repo: repo.name, owner, createdAt, missed, error: ending?.why, proposals };
}

export function summarise(records: RunRecords): RunSummary {
  const { version, period, start, limits, waiting } = records.checkpoint;
  const { checks } = records.work;
  return {
    ...toRow(records.checkpoint, records.status, records.proposals),
    version,
    period,
    startCommit: start?.commit ?? null,
    report: records.reports.at(-1) ?? null,
    changes: changesOf(records),
    setup: checks.filter(({ stage }) => stage === "setup"),
    checks: checks.filter(({ stage }) => stage === "check"),
    agents: records.agents.map(summariseCall),
    notices: records.notices,
    limits,
    spent: { timeMs: records.spent.timeMs, attempts: records.spent.attempts },
    waiting,
  };
}

/** What became of a run, in a few words. */
export function gistOf({ error, proposals }: RunRow): string {
  const last = proposals.findLast((proposal) => !isBookkeeping(proposal));
  if (error) return clip(error.message.split("\n")[0] ?? "", 200);
  return last ? `${last.effect.kind} ${last.status}${last.result?.url ? ` ${last.result.url}` : ""}` : "";
}
