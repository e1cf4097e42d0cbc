import type { Run } from "../../../src/index.ts";
import { reviewed } from "../../shared/answers.ts";
import type { Brief, Review } from "../../shared/brief.ts";
import { Crew } from "../../shared/crew.ts";
import { contextOf, reviewerPart } from "../../shared/prompts.ts";

interface Merge {
  before: { commit: string };
  after: { commit: string };
  /** The builder's own account. */
  said: string;
}

/** The shared reviewer, called apart from the build because a story is judged as it sits in its epic. */
export async function review(run: Run, brief: Brief, { before, after, said }: Merge): Promise<Review> {
  const { patch } = await run.diff(before, after);
  const crew = new Crew(run, brief, contextOf(brief, brief.checks ?? []));
  const { answer, ...voice } = await crew.call("agent", {
    role: "read-only",
    from: after,
    prompt: reviewerPart(said, patch),
    answer: reviewed,
  });
  const { verdict, summary, findings } = answer;
  return { approved: verdict === "approve", summary, findings, model: voice.model, effort: voice.effort };
}

export function describeVerdict({ approved, model, effort }: Review): string {
  return `${approved ? "approved" : "refused"} by its reviewer (${model}, ${effort} effort)`;
}
