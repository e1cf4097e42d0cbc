import * as z from "zod";
import { shortCommit } from "../../base/text.ts";
import { commit } from "../../store/records/common.ts";
import { baseDrift } from "../base-drift.ts";
import { type EffectKind, type Means, Stale } from "./kind.ts";

export const branchName = z
  .string()
  .regex(/^(?![-/.])(?!.*(\.\.|\/\/|\/\.|@\{|\.lock$|[/.]$))[^\s~^:?*[\\\p{Cc}]+$/u, "is not a branch name");

export const newBranch = z.strictObject({ repository: z.string(), branch: branchName, base: z.string(), commit });

export async function requireSameBase(effect: { commit: string }, { clone, start }: Means): Promise<void> {
  const drift = await baseDrift(clone, start, effect);
  if (drift) throw new Stale(drift);
}

export function branchTaken(branch: string): Stale {
  return new Stale(`A branch named ${branch} already exists, at another commit.`);
}

/** `repository` is the path of the git repository that gets the branch. */
const schema = newBranch.extend({ kind: z.literal("create-branch") });

export const createBranch: EffectKind<z.infer<typeof schema>> = {
  schema,
  describe: ({ branch, commit, repository }) =>
    `Create the local branch ${branch} at ${shortCommit(commit)} in ${repository}; no push, no merge.`,
  async lookUp({ repository, branch, commit }, { clone }) {
    return (await clone.branchTip(repository, branch)) === commit ? { branch, commit } : undefined;
  },
  precondition: requireSameBase,
  async apply({ branch, commit }, { clone }) {
    if (!(await clone.createLocalBranch(commit, branch))) throw branchTaken(branch);
    return { branch, commit };
  },
};
