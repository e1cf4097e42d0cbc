import { asProblem, Outage, Problem } from "../base/problem.ts";
import { DAY, timestamp } from "../base/time.ts";
import { cloneOf, gitHubOf } from "../github/connect.ts";
import type { Context } from "../store/home.ts";
import type { Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { recordFailure } from "../store/tries.ts";
import { isUndo } from "./claims.ts";
import { type Means, Stale } from "./effects/kind.ts";
import { rowOf } from "./effects/table.ts";
import { hasLapsed } from "./grants/use.ts";
import { approvalOf, settle } from "./states.ts";

/** The grant behind an approval ended before the act was done. */
class Lapsed extends Error {
  hasBegun = false;
}

type Applying = NonNullable<Proposal["applying"]>;

/** One try at an approved effect, from stored data: intent saved, done, result saved. The caller holds the errand lock. */
export async function applyEffect(context: Context, run: RunStore, proposal: Proposal): Promise<void> {
  const update = (change: (saved: Proposal, applying: Applying) => void): void =>
    run.proposals.update((proposals) => {
      const saved = proposals.find(({ name }) => name === proposal.name);
      if (!saved) return;
      saved.applying ??= { attempts: 0, firstTriedAt: timestamp() };
      change(saved, saved.applying);
    });

  update(() => {});
  try {
    const outcome = await perform(context, run, proposal, () =>
      update((_, applying) => Object.assign(applying, { pushed: true })),
    );
    update((saved) => settle(saved, { status: "applied", ...outcome }, timestamp()));
  } catch (error) {
    if (error instanceof Lapsed) {
      run.addEvent(
        `The grant ${proposal.decision?.grant} ended before ${proposal.name} was done, so a person is asked.`,
      );
      return update((saved, { pushed }) =>
        Object.assign(saved, {
          status: "pending",
          decision: undefined,
          // What an earlier try did must be looked up after the next approval too.
          applying: proposal.applying || error.hasBegun ? { attempts: 0, pushed } : undefined,
        }),
      );
    }
    if (error instanceof Stale)
      return update((saved) => settle(saved, { status: "stale", reason: error.message }, timestamp()));
    const problem = asProblem(error);
    if (problem.code === "disk") throw problem;
    update((saved, applying) => {
      // An approval is bounded by time, not by a count: a day's outage must not need a second click.
      const policy = { ...context.config.retry, attempts: Number.POSITIVE_INFINITY };
      // An issue must be given back in the end, even if that has to wait for a new token.
      const isOwed = isUndo(saved.effect);
      const trouble =
        isOwed && problem.code === "github-auth" ? new Outage(problem.message, { code: "github-auth" }) : problem;
      const mayPass = recordFailure(applying, trouble, policy);
      const isOverdue = !isOwed && Date.now() - Date.parse(applying.firstTriedAt ?? "") > DAY;
      if (!mayPass || isOverdue) settle(saved, { status: "failed", reason: applying.error?.message }, timestamp());
    });
  }
}

async function perform(
  context: Context,
  run: RunStore,
  proposal: Proposal,
  savePushed: () => void,
): Promise<Pick<Proposal, "result" | "reason">> {
  const { repo, start } = run.checkpoint.read();
  const decision = approvalOf(proposal);
  if (!decision || !start) {
    throw new Problem(
      `The effect in ${run.proposals.path} is not the one that was approved.`,
      "Nothing was done. Start over with --again.",
    );
  }
  const { row, effect } = rowOf(proposal.effect);
  let hasBegun = false;
  const means: Means = {
    clone: cloneOf(context, repo),
    github: gitHubOf(context, { ...repo, github: effect.repository }, start),
    start,
    decision,
    triedBefore: proposal.applying !== undefined,
    pushed: proposal.applying?.pushed ?? false,
    savePushed,
    proposedAt: proposal.createdAt,
    requireApproval() {
      if (hasLapsed(context.home, decision)) throw Object.assign(new Lapsed(), { hasBegun });
    },
  };
  let result = means.triedBefore ? await row.lookUp(effect, means) : undefined;
  if (!result) {
    // Before, so that it lapses with GitHub away; after, since the precondition takes time.
    means.requireApproval();
    await row.precondition(effect, means);
    means.requireApproval();
    hasBegun = true;
    result = await row.apply(effect, means);
  }
  return { result, reason: await row.finish?.(effect, result, means) };
}
