import { type Change, type Diff, Problem, type Run } from "../../src/index.ts";
import { reviewed } from "./answers.ts";
import type { Brief, Built, Review } from "./brief.ts";
import { Crew } from "./crew.ts";
import { type Asked, type Draft, firstDraft, nextDraft } from "./draft.ts";
import { baseOf, type Gated, gateCommands, runGates, tellingChecks } from "./gates.ts";
import { handoff, judgeCriteria } from "./handoff.ts";
import { contextOf, reviewerPart } from "./prompts.ts";
import { editRisks, otherRisks } from "./risks.ts";

export type * from "./brief.ts";
export { titleOf } from "./draft.ts";

const RETRIES = 2;

type Found = Omit<Built, "criteria" | "risks" | "needsPerson" | "summary" | "blocks" | "details">;

interface Reached extends Gated {
  status: Built["status"];
  draft?: Draft;
  question?: string;
  review?: Review | undefined;
}

/**
 * Explores, builds, checks and reviews one piece of work, and proposes nothing. Give each build a scope of its own.
 * It throws if an agent's step fails: a path it does not own, no usable answer, a limit.
 */
export async function build(run: Run, brief: Brief): Promise<Built> {
  const checks = await gateCommands(run);
  const context = await run.step("context", () => contextOf(brief, [...checks, ...(brief.checks ?? [])]));
  const crew = new Crew(run, brief, context);
  const { draft, ...reached } = await work(run, crew, brief, checks);
  return conclude(run, brief, checks, {
    ...{ question: undefined, proof: undefined, failure: undefined, review: undefined, ...reached },
    ...{ change: draft?.change, claims: draft?.claims ?? [], said: draft?.said ?? "" },
    answers: crew.answers,
    risky: crew.results.some((result) => result.risky),
    cost: crew.results.some(({ cost }) => cost === null) ? null : crew.counted,
    counted: crew.counted,
  });
}

/** The same work after a clean merge, through the gates again and with no agent. Undefined if a gate fails. */
export async function carryOver(run: Run, brief: Brief, built: Built, change: Change): Promise<Built | undefined> {
  const checks = await gateCommands(run);
  const { proof, failure } = await runGates(run, brief, checks, change, built.claims);
  if (failure) return undefined;
  return conclude(run, { ...brief, revises: built.claims }, checks, { ...built, change, proof });
}

/** Adds all that follows from the records. */
async function conclude(run: Run, brief: Brief, checks: string[], found: Found): Promise<Built> {
  const { status, change, claims, proof } = found;
  const telling = change && proof?.passed ? await tellingChecks(run, brief, change, claims) : [];
  // All that the proposal would hold, with what a merge brought in left out.
  const files = change ? (await run.diff(brief.merge ?? baseOf(run, change), change)).files : [];
  const judged = {
    ...found,
    criteria: change ? judgeCriteria(brief, { changed: files.map(({ path }) => path), claims, proof, telling }) : [],
    risks: change ? [...editRisks(files, checks), ...otherRisks(found)] : [],
    needsPerson: status === "refused" ? "The agent that reviewed this work refused it." : undefined,
  };
  return { ...judged, ...handoff(run.id, brief, judged) };
}

/** For a caller that has something to propose whatever becomes of the agents. */
export function tryBuild(run: Run, brief: Brief): Promise<Built | Problem> {
  return build(run, brief).catch((error: unknown) => {
    if (error instanceof Problem) return error;
    throw error;
  });
}

async function work(run: Run, crew: Crew, brief: Brief, checks: string[]): Promise<Reached> {
  let draft: Draft | Asked = await firstDraft(run, crew, brief);
  for (let round = 1; ; round++) {
    if ("question" in draft) return { status: "question", question: draft.question };
    const { change, claims } = draft;
    const diff = change && (await run.diff(brief.merge ?? brief.from ?? run.start, change));
    if (!change || !diff || (diff.files.length === 0 && !brief.merge))
      return { status: "unchanged", draft: { ...draft, change: undefined } };

    const gated = await runGates(run.scope(`gates-${round}`), brief, checks, change, claims);
    const whole = brief.revises ? await run.diff(baseOf(run, change), change) : diff;
    const review: Review | undefined = gated.failure ? undefined : await reviewOf(crew, brief, draft, whole, round);
    const setback = gated.failure ?? (review?.approved === false ? review : undefined);
    if (!setback) return { status: "built", draft, ...gated, review };
    if (round > (brief.retries ?? RETRIES)) return { status: review ? "refused" : "failed", draft, ...gated, review };
    draft = await nextDraft(run, crew, brief, draft, { round, setback });
  }
}

async function reviewOf(
  crew: Crew,
  { reviewer }: Brief,
  draft: Draft,
  diff: Diff,
  round: number,
): Promise<Review | undefined> {
  if (reviewer === false) return undefined;
  const { answer, model, effort } = await crew.call(`review-${round}`, {
    ...reviewer,
    role: "read-only",
    prompt: reviewerPart(draft.said, diff.patch),
    answer: reviewed,
    from: draft.change,
    work: "Review a change that was made for this goal:",
  });
  return { approved: answer.verdict === "approve", summary: answer.summary, findings: answer.findings, model, effort };
}
