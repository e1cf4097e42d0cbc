// Effects on a pull request that is already open.
import * as z from "zod";
import { shortCommit } from "../../base/text.ts";
import { Refusal } from "../../github/api.ts";
import { checksOf } from "../../github/checks.ts";
import { getPull, mergePull, type Pull } from "../../github/pulls.ts";
import { commit } from "../../store/records/common.ts";
import { FLAG_NAME } from "../grants/flags.ts";
import { PROTOTYPE_BRANCH } from "../requests.ts";
import { branchName } from "./branch.ts";
import { type EffectKind, type Means, remoteOf, Stale } from "./kind.ts";

const onPull = z.strictObject({ repository: z.string(), pull: z.int(), branch: branchName, commit });
const pushSchema = onPull.extend({ kind: z.literal("push"), expected: commit });
const mergeSchema = onPull.extend({
  kind: z.literal("merge"),
  base: z.string(),
  method: z.enum(["merge", "squash", "rebase"]),
  /** Reviewers that were rate-limited when it was proposed. */
  limited: z.array(z.string()).default([]),
  /** The feature flag that the change is behind. */
  flag: z.string().regex(FLAG_NAME, "is not a flag's name").optional(),
});

export const push: EffectKind<z.infer<typeof pushSchema>> = {
  schema: pushSchema,
  describe: ({ commit, branch, pull, repository, expected }) =>
    `Move branch ${branch} of PR #${pull} in ${repository} from ${shortCommit(expected)} to ${shortCommit(commit)}; no merge.`,
  async lookUp({ branch, commit, pull }, means) {
    const tip = await means.clone.branchTip(remoteOf(means).remote, branch);
    return tip === commit ? { branch, commit, number: pull } : undefined;
  },
  async precondition(effect, means) {
    await requireOpen(effect, means);
  },
  async apply({ branch, commit, pull, expected }, means) {
    if (!(await means.clone.push(remoteOf(means).remote, commit, branch, expected))) throw moved(branch, expected);
    return { branch, commit, number: pull };
  },
};

export const merge: EffectKind<z.infer<typeof mergeSchema>> = {
  schema: mergeSchema,
  describe: ({ pull, commit, base, repository, method, limited }) =>
    `Merge PR #${pull} at ${shortCommit(commit)} into ${base} of ${repository}${method === "merge" ? "" : `, by ${method}`}.${limited.map((name) => ` ${name} was rate-limited, and did not review it.`).join("")}`,
  async lookUp({ pull, commit }, means) {
    const { state, head, url } = await getPull(remoteOf(means).github, pull);
    return state === "merged" && head === commit ? { url, number: pull, commit } : undefined;
  },
  async precondition(effect, means) {
    const { head, base, draft } = await requireOpen(effect, means);
    if (head !== effect.commit) throw moved(effect.branch, effect.commit);
    if (base !== effect.base) throw new Stale(`PR #${effect.pull} now goes into ${base}, not ${effect.base}.`);
    if (effect.branch.startsWith(PROTOTYPE_BRANCH))
      throw new Stale(`PR #${effect.pull} is a prototype, and sereno merges no prototype.`);
    if (draft) throw new Stale(`PR #${effect.pull} is a draft, and sereno merges no draft.`);
    // An admin's token can pass over branch protection, so GitHub's own refusal is not enough.
    const { all, limited } = await checksOf(remoteOf(means).github, effect.commit, base);
    const blocking = all.filter((check) => check.state !== "passed").map(({ name }) => name);
    if (blocking.length > 0) throw new Stale(`These checks have not passed on GitHub: ${blocking.join(", ")}.`);
    const unsaid = limited.filter((name) => !effect.limited.includes(name));
    if (unsaid.length > 0) throw new Stale(`${unsaid.join(", ")} was rate-limited, and the proposal did not say so.`);
  },
  async apply({ pull, commit, method }, means) {
    const { github } = remoteOf(means);
    const { url } = await getPull(github, pull);
    await mergePull(github, pull, commit, method).catch((error: unknown) => {
      throw error instanceof Refusal && [405, 409].includes(error.status) ? new Stale(error.message) : error;
    });
    return { url, number: pull, commit };
  },
};

async function requireOpen({ pull, branch }: z.infer<typeof onPull>, means: Means): Promise<Pull> {
  const found = await getPull(remoteOf(means).github, pull);
  if (found.state !== "open") throw new Stale(`PR #${pull} is ${found.state}.`);
  if (found.branch !== branch) throw new Stale(`PR #${pull} is from ${found.branch}, not ${branch}.`);
  return found;
}

function moved(branch: string, expected: string): Stale {
  return new Stale(`The branch ${branch} is no longer at ${shortCommit(expected)}.`);
}
