// Making and ending grants.
import { digest } from "../../base/digest.ts";
import { DAY, timestamp } from "../../base/time.ts";
import { identityOf } from "../../config/repo.ts";
import type { Home } from "../../store/home.ts";
import type { Grant } from "../../store/records/grant.ts";
import type { RunStore } from "../../store/run.ts";

/** An ended grant stays on the list this long. Its decisions stay in their runs for good. */
const KEPT_MS = 90 * DAY;
const THROUGH = { effects: ["push", "merge"], ms: 7 * DAY, max: 20 };

/** The same terms at the same moment are one grant, and so is one proposal's, whatever has been renamed since. */
export function give(home: Home, terms: Omit<Grant, "id" | "uses">): Grant {
  const grant: Grant = { id: digest(terms.only ?? terms).slice(0, 8), ...terms, uses: [] };
  home.prepare();
  home.grants.update((grants) => {
    const kept = grants.filter(({ until }) => Date.parse(until) > Date.now() - KEPT_MS);
    grants.splice(0, grants.length, ...kept, ...(kept.some(({ id }) => id === grant.id) ? [] : [grant]));
  });
  return grant;
}

/** "Approve through to merge" is saved as a decision, from which its grant follows, once. */
export function giveThrough(home: Home, run: RunStore): void {
  for (const { name: proposal, decision, gave } of run.proposals.read()) {
    if (!decision?.through || gave) continue;
    const { routine, repo } = run.checkpoint.read();
    const { id } = give(home, {
      by: decision.by,
      name: decision.name,
      createdAt: decision.at,
      routine,
      repo: { name: repo.name, identity: identityOf(repo) },
      only: { run: run.id, proposal },
      effects: THROUGH.effects,
      until: timestamp(Date.parse(decision.at) + THROUGH.ms),
      max: THROUGH.max,
    });
    // So that losing the list of grants, with its revocations, brings none back.
    run.proposals.update((all) => Object.assign(all.find(({ name }) => name === proposal) ?? {}, { gave: id }));
  }
}

export function revoke(home: Home, ids: string[], by: string): Grant[] {
  return home.grants.update((grants) => {
    const chosen = grants.filter(({ id }) => ids.includes(id));
    for (const grant of chosen) grant.revoked ??= { by, at: timestamp() };
    return chosen;
  });
}
