import * as z from "zod";
import { shortCommit } from "../../base/text.ts";
import { commit } from "../../store/records/common.ts";
import { type EffectKind, remoteOf } from "./kind.ts";
import { moved, onPull, requireOpenPull } from "./pull.ts";

const schema = onPull.extend({ kind: z.literal("push"), expected: commit });

export const push: EffectKind<z.infer<typeof schema>> = {
  schema,
  describe: ({ commit, branch, pull, repository, expected }) =>
    `Move branch ${branch} of PR #${pull} in ${repository} from ${shortCommit(expected)} to ${shortCommit(commit)}; no merge.`,
  async lookUp({ branch, commit, pull }, means) {
    const tip = await means.clone.branchTip(remoteOf(means).remote, branch);
    return tip === commit ? { branch, commit, number: pull } : undefined;
  },
  recheck: requireOpenPull,
  precondition: async (effect, means) => void (await requireOpenPull(effect, remoteOf(means).github)),
  async apply({ branch, commit, pull, expected }, means) {
    if (!(await means.clone.push(remoteOf(means).remote, commit, branch, expected))) throw moved(branch, expected);
    return { branch, commit, number: pull };
  },
};
