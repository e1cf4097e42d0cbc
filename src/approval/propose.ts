// Saves a proposal or a question, to wait for a decision.
import { digest } from "../base/digest.ts";
import { Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { timestamp, toMs } from "../base/time.ts";
import type { Context } from "../store/home.ts";
import type { Proposal, StoredEffect } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import type { Start } from "../workspace/types.ts";
import { complete } from "./complete.ts";
import { rowOf } from "./effects/table.ts";
import type { EffectRequest } from "./requests.ts";
import { closingOf, decide } from "./states.ts";

/** What is common to proposals and questions. */
export type Asking = Pick<Proposal, "name" | "risk" | "revise" | "through" | "needsPerson" | "report"> & {
  policy?: string | undefined;
};

/** Completes a routine's request into an effect, and saves it to wait for a decision. */
export async function propose(
  context: Context,
  run: RunStore,
  start: Start,
  request: EffectRequest,
  asking: Asking,
): Promise<void> {
  const { row, effect } = rowOf(await complete(context, run, start, request, asking));
  if (asking.policy && !row.allowsPolicy) {
    throw new Problem(
      `No policy can approve an effect of kind ${effect.kind}.`,
      "Take `policy` out, so that a person is asked.",
    );
  }
  save(run, effect, row.describe(effect), asking);
}

export function askOwner(run: RunStore, question: string, asking: Asking): void {
  const text = scrub(question);
  save(run, { kind: "answer", repository: run.checkpoint.read().repo.name, question: text }, text, asking);
}

function save(run: RunStore, effect: StoredEffect, description: string, { policy, ...asking }: Asking): void {
  run.proposals.update((proposals) => {
    const { expiresIn, ending } = run.checkpoint.read();
    // A run that was stopped a moment ago must not leave a question behind.
    if (ending) return;
    const deadline = timestamp(Date.now() + toMs(expiresIn));
    const proposal: Proposal = {
      ...asking,
      status: "pending",
      effect,
      digest: digest(effect),
      description,
      createdAt: timestamp(),
      deadline,
    };
    const { createdAt: at, digest: shown } = proposal;
    if (policy)
      decide(proposal, { verdict: "approve", by: policy, via: "policy", at, digest: shown }, closingOf(proposal));
    proposals.push(proposal);
  });
}
