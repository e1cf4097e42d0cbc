import type { Line } from "../base/blocks.ts";
import type { Grant } from "../store/records/grant.ts";

export function describeGrant(
  { id, by, name, routine, repo, only, effects, uses, max, until }: Grant,
  standing: string,
): Line {
  const where = only ? `the pull request of ${only.run}` : `${routine} on ${repo.name}`;
  return [
    { code: id },
    ` ${standing}: ${effects.join(", ")} for ${where}, from ${name ?? by}. Used ${uses.length} of ${max} times; until `,
    { time: until },
    ".",
  ];
}
