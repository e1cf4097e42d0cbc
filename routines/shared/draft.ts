// The agents' part of a build. However many worked on it, a draft is one commit on the brief's `from`,
// so that a secret which a gate sent back is in no history.
import type * as z from "zod";
import { type AgentResult, type Change, clip, type Run } from "../../src/index.ts";
import { type Claim, explored, type Share, worked } from "./answers.ts";
import type { Brief, GateFailure } from "./brief.ts";
import type { Crew } from "./crew.ts";
import { EXPLORER, fixerPart, workerPart } from "./prompts.ts";

export interface Draft {
  change: Change | undefined;
  claims: Claim[];
  said: string;
  map: string;
  owns: string[];
}

export type Asked = { question: string };

export function titleOf(goal: string): string {
  return clip(
    goal
      .trim()
      .split("\n")[0]
      ?.replace(/^#+\s*/, "")
      .trim() ?? "",
    72,
  );
}

function commitOf(run: Run, { from, merge, message, goal }: Brief): { message: string; parents: { commit: string }[] } {
  return { message: message ?? titleOf(goal), parents: [from ?? run.start, ...(merge ? [merge] : [])] };
}

async function divide(crew: Crew, brief: Brief): Promise<{ map: string; workers: Share[] } | Asked> {
  const { from, merge, note, owns, explore = !note && !owns } = brief;
  if (merge || !explore) {
    const task = `${merge ? "Resolve the merge's conflicts so that the intent of both sides holds. " : ""}The whole of the work is yours: the code, and the tests that show it.`;
    return { map: "", workers: [{ name: "all", owns: owns ?? ["**"], task }] };
  }
  const work = "Read the code and plan the work for this goal:";
  const results = await crew.together([
    ["explore", { role: "read-only", prompt: EXPLORER, answer: explored, from, work }],
  ]);
  return "question" in results ? results : (results[0]?.answer ?? { map: "", workers: [] });
}

export async function firstDraft(run: Run, crew: Crew, brief: Brief): Promise<Draft | Asked> {
  const plan = await divide(crew, brief);
  if (!("workers" in plan)) return plan;
  const { map, workers } = plan;
  const { message, parents } = commitOf(run, brief);
  const { from, merge } = brief;
  const retryLarge = brief.retryLarge
    ? ({ question }: z.infer<typeof worked>): boolean => !question?.trim()
    : undefined;
  const results = await crew.together(
    workers.map((share) => {
      const prompt = workerPart(
        share,
        workers.filter((other) => other !== share),
        map,
      );
      return [
        `work-${share.name}`,
        { role: { owns: share.owns }, prompt, answer: worked, work: share.task, message, from, merge, retryLarge },
      ];
    }),
  );
  if ("question" in results) return results;
  let change: Change | undefined;
  for (const [index, part] of results.flatMap((result) => result.change ?? []).entries()) {
    const origin = { from: change, merge: part, parents };
    change = change ? await run.change(`join-${index}`, message, () => {}, origin) : part;
  }
  const { claims, ...account } = accountOf(results);
  const standing = (brief.revises ?? []).filter((old) => !claims.some(({ criterion }) => criterion === old.criterion));
  return { change, map, owns: workers.flatMap(({ owns }) => owns), claims: [...standing, ...claims], ...account };
}

/** One worker, who owns all that the workers owned, puts a setback right. */
export async function nextDraft(
  run: Run,
  crew: Crew,
  brief: Brief,
  draft: Draft,
  { round, setback }: { round: number; setback: GateFailure | { findings: string[] } },
): Promise<Draft | Asked> {
  const prompt = fixerPart(draft.map, draft.said, setback);
  const call = { role: { owns: draft.owns }, prompt, answer: worked, from: draft.change, ...commitOf(run, brief) };
  const results = await crew.together([[`fix-${round}`, call]]);
  if ("question" in results) return results;
  const { said, claims } = accountOf(results);
  const change = results[0]?.change ?? draft.change;
  return { ...draft, change, claims, said: `${draft.said}\n${said}` };
}

function accountOf(results: AgentResult<{ summary: string; claims: Claim[] }>[]): Pick<Draft, "claims" | "said"> {
  return {
    claims: results.flatMap(({ answer }) => answer.claims),
    said: results.map(({ answer }) => answer.summary).join("\n"),
  };
}
