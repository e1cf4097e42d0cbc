import { asProblem } from "../../base/problem.ts";
import { timestamp } from "../../base/time.ts";
import type { Context, Home } from "../../store/home.ts";
import type { Grant } from "../../store/records/grant.ts";
import type { Decision, Proposal } from "../../store/records/proposal.ts";
import type { RunStore } from "../../store/run.ts";
import { readRun } from "../../views/records.ts";
import { closingOf, decide } from "../states.ts";
import { hasUse, reaches, standingOf } from "./bounds.ts";
import { giveThrough } from "./give.ts";

/** Approves what a grant covers, and notes why on what it does not. The caller holds the errand lock. */
export async function useGrants(context: Context, run: RunStore): Promise<void> {
  const { home } = context;
  for (const proposal of run.proposals.read().filter(({ status, ungranted }) => status === "pending" && !ungranted)) {
    giveThrough(home, run);
    const find = (grants: Grant[]): Grant | undefined => {
      const found = grants.filter((grant) =>
        reaches(grant, run.checkpoint.read(), run.proposals.read(), proposal, timestamp()),
      );
      return found.find((grant) => hasUse(grant, run.id, proposal.name)) ?? found.find(({ only }) => only) ?? found[0];
    };
    if (!find(home.grants.read())) continue;
    const { exceptionTo } = await import("./exceptions.ts");
    let ungranted: string | undefined;
    try {
      ungranted = await exceptionTo(context, readRun(run), proposal);
    } catch (error) {
      // Meanwhile a person is asked, and the next pass looks again.
      run.log(`Whether a grant covers ${proposal.name} is not known yet: ${asProblem(error).message}`);
      continue;
    }
    if (ungranted) amend(run, proposal, (saved) => Object.assign(saved, { ungranted }));
    else approve(home, run, proposal, find);
  }
}

/** The use is counted first, so that a kill cannot stretch the count. */
function approve(home: Home, run: RunStore, proposal: Proposal, find: (grants: Grant[]) => Grant | undefined): void {
  const { superseded } = run.checkpoint.read();
  const at = timestamp();
  if (at >= closingOf(proposal, superseded).at) return;
  const grant = home.grants.update((grants) => {
    const found = find(grants);
    if (found && !hasUse(found, run.id, proposal.name)) found.uses.push({ run: run.id, proposal: proposal.name, at });
    return found;
  });
  if (!grant) return;
  const { id, by, name } = grant;
  const decision: Decision = { verdict: "approve", by, name, via: "grant", grant: id, at, digest: proposal.digest };
  amend(run, proposal, (saved) => decide(saved, decision, closingOf(saved, superseded)));
}

function amend(run: RunStore, { name }: Proposal, change: (saved: Proposal) => unknown): void {
  run.proposals.update((proposals) => proposals.filter((saved) => saved.name === name).map(change));
}

/** The grant behind this decision has been revoked, or has run out of time, since it was used. */
export function hasLapsed(home: Home, decision: Decision | undefined): boolean {
  if (decision?.via !== "grant") return false;
  const grant = home.grants.read().find(({ id }) => id === decision.grant);
  return !grant || ["revoked", "expired"].includes(standingOf(grant, timestamp()));
}
