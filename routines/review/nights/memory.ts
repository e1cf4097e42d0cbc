import type { PastRun } from "../../../src/index.ts";
import {
  type Follow,
  findingKey,
  type Hold,
  type Memory,
  type OpenPull,
  type Repaired,
  type ReviewData,
  reviewData,
  type Update,
} from "../data.ts";
import { idOf } from "../names.ts";
import { leftOutBy } from "./revision.ts";

type PastProposal = PastRun["proposals"][number];

export interface Recalled {
  memory: Memory;
  /** Runs that are still at work with no question open, such as one that waits for GitHub's checks. */
  busy: string[];
  /** An earlier proposal is approved, and its effect is still on its way. */
  isApplying: boolean;
}

/** The latest report's memory, with the decisions made since. History is short, so each report carries it all on. */
export function recall(history: Iterable<PastRun>): Recalled {
  let memory: Memory | undefined;
  let due = new Map<string, number>();
  const runs: [PastRun, number][] = [];
  for (const run of history) {
    if (!memory) {
      memory = dataOf(run, run.reports.length - 1)?.memory;
      if (memory) due = new Map([...Object.entries(memory.unsettled), [run.id, 0]]);
    }
    const taken = due.get(run.id);
    if (taken !== undefined) runs.unshift([run, taken]);
    if (memory && runs.length === due.size) break;
  }

  let result: Memory = { holds: [], pulls: [], told: [], ...memory, unsettled: {} };
  const busy: string[] = [];
  for (const [run, taken] of runs) {
    const open = run.proposals.findIndex(({ status }) => status === "pending" || status === "approved");
    const settled = open < 0 ? run.proposals.length : open;
    for (const proposal of run.proposals.slice(taken, settled)) result = takeIn(result, run, proposal);
    if (open >= 0 || !run.ended) result.unsettled[run.id] = settled;
    if (open < 0 && !run.ended) busy.push(run.id);
  }
  const isApplying = runs.some(([run]) => run.proposals.some(({ status }) => status === "approved"));
  return { memory: result, busy, isApplying };
}

/** The repair of these same updates, if the last proposal held one and nobody answered it. */
export function unansweredRepair(history: Iterable<PastRun>, from: string): Repaired | undefined {
  for (const run of history) {
    const last = run.proposals.at(-1);
    if (!last) continue;
    const { repaired } = dataOf(run, last.report) ?? {};
    return !last.decision && repaired?.from === from ? repaired : undefined;
  }
  return undefined;
}

function dataOf(run: PastRun, report: number): ReviewData | undefined {
  return reviewData.safeParse(run.reports[report]?.data).data;
}

function takeIn(memory: Memory, run: PastRun, proposal: PastProposal): Memory {
  const data = dataOf(run, proposal.report);
  if (!data) return memory;
  const { status, effect, result } = proposal;
  const at = proposal.decision?.at ?? run.startedAt;
  if (data.follow) {
    const { action, pull } = data.follow;
    if (status === "rejected") return declined(memory, data.follow);
    if (status !== "applied" || action === "merge") return memory;
    return withPull(memory, pull.number, () => ({
      commit: effect.commit ?? pull.commit,
      run: run.id,
      updates: data.updates,
    }));
  }
  if (status === "rejected") return withHolds(memory, data.updates, { cause: "rejected", reason: "was rejected", at });
  if (status === "revised") return withoutNamed(memory, leftOutBy(proposal.note ?? "", data.updates), at);
  if (status !== "applied") return memory;
  const branch = result?.branch ?? effect.branch ?? "";
  if (result?.number === undefined) {
    return withHolds(memory, data.updates, { cause: "branch", reason: `is approved, on the branch ${branch}`, at });
  }
  const pull = pullOf(data, { number: result.number, branch, commit: effect.commit ?? "", run: run.id });
  return { ...memory, pulls: [...memory.pulls.filter(({ number }) => number !== pull.number), pull] };
}

export function pullOf(data: ReviewData, place: Pick<OpenPull, "number" | "branch" | "commit" | "run">): OpenPull {
  return { ...place, updates: data.updates, known: [...new Set(data.advisories.map(findingKey))], declined: [] };
}

export function withHolds(memory: Memory, updates: Update[], why: Omit<Hold, "name" | "version">): Memory {
  const holds = [...memory.holds, ...updates.map(({ name, to }) => ({ name, version: to, ...why }))];
  return { ...memory, holds: [...new Map(holds.map((hold) => [idOf(hold), hold])).values()] };
}

export function withoutNamed(memory: Memory, updates: Update[], at: string): Memory {
  return withHolds(memory, updates, { cause: "rejected", reason: "was left out on request", at });
}

/** The question about this pull request is not asked again. */
export function declined(memory: Memory, { action, pull }: Follow): Memory {
  return withPull(memory, pull.number, (own) => ({ declined: [...own.declined, action] }));
}

function withPull(memory: Memory, number: number, change: (pull: OpenPull) => Partial<OpenPull>): Memory {
  return {
    ...memory,
    pulls: memory.pulls.map((pull) => (pull.number === number ? { ...pull, ...change(pull) } : pull)),
  };
}

/** Notes what the owner is told now. `isNews` if any of it had not been told before. */
export function tell(memory: Memory, keys: string[]): { memory: Memory; isNews: boolean } {
  const told = [...new Set([...memory.told, ...keys])];
  return { memory: { ...memory, told }, isNews: told.length > memory.told.length };
}

/** Drops what was told on a topic and no longer holds, so that it is news if it comes back. */
export function forget(memory: Memory, topic: string, except: string[] = []): Memory {
  return { ...memory, told: memory.told.filter((key) => !key.startsWith(`${topic} `) || except.includes(key)) };
}
