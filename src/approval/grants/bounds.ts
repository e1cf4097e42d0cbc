// Whether a grant reaches a proposal at all. Pure.
import { identityOf } from "../../config/repo.ts";
import type { Checkpoint } from "../../store/records/checkpoint.ts";
import type { Grant } from "../../store/records/grant.ts";
import type { Proposal } from "../../store/records/proposal.ts";

/** A question or a gate wants a person's mind, not their standing word. */
export const GRANTABLE = ["create-branch", "open-pr", "push", "merge", "create-issues", "comment", "assign", "label"];

export type Standing = "live" | "used up" | "expired" | "revoked";

export function standingOf({ revoked, createdAt, until, uses, max }: Grant, now: string): Standing {
  if (revoked) return "revoked";
  // A clock that was put back must not stretch it.
  if (now >= until || now < createdAt) return "expired";
  return uses.length >= max ? "used up" : "live";
}

export function hasUse({ uses }: Grant, run: string, name: string): boolean {
  return uses.some((use) => use.run === run && use.proposal === name);
}

export function reaches(
  grant: Grant,
  { id, routine, repo }: Pick<Checkpoint, "id" | "routine" | "repo">,
  proposals: Proposal[],
  { name, effect }: Proposal,
  now: string,
): boolean {
  const standing = standingOf(grant, now);
  // A kill can come between counting a use and recording its decision.
  if (standing !== "live" && !(standing === "used up" && hasUse(grant, id, name))) return false;
  if (grant.routine !== routine || grant.repo.identity !== identityOf(repo)) return false;
  if (!grant.effects.includes(effect.kind)) return false;
  if (!grant.only) return true;
  const first = proposals.find((proposal) => proposal.name === grant.only?.proposal);
  return grant.only.run === id && first?.status === "applied" && first.result?.number === effect.pull;
}
