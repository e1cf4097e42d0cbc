import { type Run, shortCommit } from "../../../src/index.ts";
import { reviewed } from "../../shared/answers.ts";
import type { Brief, Review } from "../../shared/brief.ts";
import { Crew } from "../../shared/crew.ts";
import { contextOf, reviewerPart } from "../../shared/prompts.ts";
import type { Checked, Commit } from "./builder.ts";

interface Merge {
  before: Commit;
  after: Checked;
  /** The builder's own account. */
  said: string;
}

/** The shared reviewer, called apart from the build because a story is judged as it sits in its epic. */
export async function review(run: Run, brief: Brief, { before, after, said }: Merge): Promise<Review> {
  const { patch } = await run.diff(before, after);
  const crew = new Crew(run, brief, contextOf(brief, brief.checks ?? []));
  const { answer, ...voice } = await crew.call("agent", {
    role: "read-only",
    from: { commit: after.commit },
    prompt: reviewerPart(said, patch, describeChecks(after)),
    answer: reviewed,
  });
  const { verdict, summary, findings } = answer;
  return { approved: verdict === "approve", summary, findings, model: voice.model, effort: voice.effort };
}

/** A check counts only for the commit that it ran on, and the owner may have accepted one that failed. */
function describeChecks({ commit, proof }: Checked): string {
  if (!proof) return "No check has run on it.";
  const result = proof.failure ? `\`${proof.failure.command}\` failed` : "The runner's checks passed";
  return proof.commit === commit
    ? `${result} on it.`
    : `${result} on ${shortCommit(proof.commit)}, before the merge into the epic. No check has run on the merge, ${shortCommit(commit)}, which is what you have: look also at how the story meets what was already there.`;
}

export function describeVerdict({ approved, model, effort }: Review): string {
  return `${approved ? "approved" : "refused"} by its reviewer (${model}, ${effort} effort)`;
}
