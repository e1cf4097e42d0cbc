import { type Block, type Line, list } from "../base/blocks.ts";
import { dollars, plural } from "../base/text.ts";
import { formatSpan } from "../base/time.ts";
import { type CallRecord, costOf, countedOf, type TurnRecord } from "../store/records/agent.ts";
import type { RunRecords } from "./records.ts";

export interface AgentSummary extends Omit<CallRecord, "session" | "draft"> {
  /** Null if unknown. */
  cost: number | null;
  durationMs: number | null;
}

export function summariseCall({ session: _, draft: __, ...call }: CallRecord): AgentSummary {
  const times = call.turns.flatMap(({ durationMs }) => durationMs ?? []);
  const durationMs = times.length === call.turns.length ? times.reduce((sum, time) => sum + time, 0) : null;
  return { ...call, cost: costOf(call.turns), durationMs };
}

function describeSpend(turns: TurnRecord[]): string {
  const counted = countedOf(turns);
  if (costOf(turns) !== null) return dollars(counted);
  return counted > 0 ? `cost unknown, counted as ${dollars(counted)}` : "cost unknown";
}

export function describeCall(call: CallRecord): string {
  const { step, agent, model, used, effort, reason, turns } = call;
  const { durationMs } = summariseCall(call);
  const time = durationMs === null ? "time unknown" : formatSpan(durationMs);
  const endings = turns.map(({ ending }) => ending ?? "not ended").join(", then ");
  const models = used.length > 0 ? `${model} (${used.join(", ")})` : model;
  const how = endings === "answered" ? "" : `; ${endings || "not started"}`;
  return `${step}: ${agent}, ${models}, ${effort} effort, ${describeSpend(turns)}, ${time}${how}. Model: ${reason}.`;
}

export function describeSubAgents({ step, subAgents }: CallRecord): string[] {
  return subAgents.map(
    ({ task, model, effort, reason }) => `${step}, sub-agent "${task}": ${model}, ${effort} effort. Model: ${reason}.`,
  );
}

/** One line for a proposal. */
export function agentFacts({ agents, checkpoint }: RunRecords): [string, Line][] {
  if (agents.length === 0) return [];
  const { money } = checkpoint.limits;
  const models = new Set(agents.map(({ model, effort }) => `${model} at ${effort} effort`));
  const spend = `${describeSpend(agents.flatMap(({ turns }) => turns))}${money ? `; the run stops at ${dollars(money)}` : ""}`;
  const loose = checkpoint.repo.sandbox === "off" ? [{ strong: " With no sandbox, they had your own access." }] : [];
  return [["Agents", [`${plural(agents.length, "call")} (${[...models].join(", ")}), ${spend}.`, ...loose]]];
}

export function agentBlocks({ agents }: RunRecords): Block[] {
  return list(
    "Agents' calls",
    agents.flatMap((call) => [describeCall(call), ...describeSubAgents(call)]),
  );
}
