import { Problem } from "../base/problem.ts";
import { audienceOf } from "../config/audience.ts";
import type { Context } from "../store/home.ts";
import { type Decision, type Proposal, verdictsOf } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { describeDecision } from "../views/decision.ts";
import { toPlain } from "../views/plain.ts";
import { giveThrough } from "./grants/give.ts";
import { closingOf, decide, type Refusal } from "./states.ts";

/** A decision that cannot count, and why. */
export class Refused extends Problem {}

const START_OVER = "Nothing was done. `sereno show` says how to go on.";

/** Saves a decision, or throws Refused. It takes no lock but that of the run's documents. */
export function recordDecision({ home, config }: Context, run: RunStore, name: string, decision: Decision): Proposal {
  const decided = run.proposals.update((proposals) => {
    const { repo, superseded } = run.checkpoint.read();
    const proposal = proposals.find((found) => found.name === name);
    if (!proposal) throw new Refused(`The run ${run.id} has no proposal named ${name}.`, START_OVER);
    const isFromSlack = decision.via === "slack" || decision.via === "reply";
    if (isFromSlack && !audienceOf(config, repo)?.approvers.includes(decision.by)) {
      throw new Refused(
        `You are not an approver for ${repo.name}, so that did not count.`,
        "Approvers are listed in sereno.yaml.",
      );
    }
    const refusal = decide(proposal, decision, closingOf(proposal, superseded));
    if (refusal) throw explain(refusal, proposal);
    return proposal;
  });
  giveThrough(home, run);
  return decided;
}

function explain(refusal: Refusal, proposal: Proposal): Refused {
  const { decision, reason } = proposal;
  switch (refusal) {
    case "decided":
      return new Refused(
        `This was already decided. ${decision ? toPlain(describeDecision(decision)) : ""}`,
        "The first decision stands.",
      );
    case "expired":
      return new Refused("This proposal has expired.", START_OVER);
    case "withdrawn":
      return new Refused(
        `This proposal was withdrawn. ${reason ?? "A later run took its place."}`,
        "Nothing was done.",
      );
    case "stale":
      return new Refused(`This proposal is stale. ${reason}`, START_OVER);
    case "changed":
      return new Refused("This proposal is stale: its effect is no longer the one that was shown.", START_OVER);
    case "not-offered":
      return new Refused("This proposal does not take that answer.", `It takes: ${verdictsOf(proposal).join(", ")}.`);
    case "needs-note":
      return new Refused("That answer needs some text.", "Say what you want, and send it again.");
  }
}
