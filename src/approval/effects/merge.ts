import * as z from "zod";
import { Outage, Problem } from "../../base/problem.ts";
import { shortCommit } from "../../base/text.ts";
import { type GitHubApi, Refusal } from "../../github/api.ts";
import { checksOf, isVouchedFor, type RemoteChecks, requiredOf } from "../../github/checks.ts";
import { remarksOn } from "../../github/comments.ts";
import { isSameName, mayWrite } from "../../github/issues.ts";
import { getPull, mergePull, type Pull } from "../../github/pulls.ts";
import { verdictsOn } from "../../github/reviews.ts";
import { FLAG_NAME } from "../grants/flags.ts";
import { PROTOTYPE_BRANCH } from "../requests.ts";
import { type EffectKind, remoteOf, Stale } from "./kind.ts";
import { moved, onPull, requireOpenPull } from "./pull.ts";

const names = z.array(z.string());
const schema = onPull.extend({
  kind: z.literal("merge"),
  base: z.string(),
  method: z.enum(["merge", "squash", "rebase"]),
  /** Reviewers that were rate-limited when it was proposed. */
  limited: names.default([]),
  /** Checks that are not required, and had not passed when it was proposed. */
  despite: names.optional(),
  reviewers: names.optional(),
  approvers: names.optional(),
  /** The feature flag that the change is behind. */
  flag: z.string().regex(FLAG_NAME, "is not a flag's name").optional(),
});
type Merge = z.infer<typeof schema>;

export const merge: EffectKind<Merge> = {
  schema,
  describe: ({ pull, commit, base, repository, method, limited, despite = [] }) =>
    [
      `Merge PR #${pull} at ${shortCommit(commit)} into ${base} of ${repository}${method === "merge" ? "" : `, by ${method}`}.`,
      ...limited.map((name) => `${name} was rate-limited, and did not review it.`),
      ...(despite.length > 0 ? [`Not required, and not passed: ${despite.join(", ")}.`] : []),
    ].join(" "),
  async lookUp({ pull, commit }, means) {
    const { state, head, url } = await getPull(remoteOf(means).github, pull);
    return state === "merged" && head === commit ? { url, number: pull, commit } : undefined;
  },
  async recheck(effect, github) {
    await requireSamePull(effect, github);
    await requireReviews(effect, github, effect.limited);
  },
  async precondition(effect, means) {
    const { github } = remoteOf(means);
    const pull = await requireSamePull(effect, github);
    if (effect.branch.startsWith(PROTOTYPE_BRANCH))
      throw new Stale(`PR #${effect.pull} is a prototype, and sereno merges no prototype.`);
    if (pull.draft) throw new Stale(`PR #${effect.pull} is a draft, and sereno merges no draft.`);
    // An admin's token can pass over branch protection, so GitHub's own refusal is not enough.
    const checks = await checksOf(github, effect.commit, effect.base);
    requireChecks(effect, checks);
    if (requiredOf(checks).state === "unknown") requireVouching(pull, checks);
    await requireReviews(effect, github, checks.limited);
  },
  async apply({ pull, commit, method }, means) {
    const { github } = remoteOf(means);
    const { url } = await getPull(github, pull);
    await mergePull(github, pull, commit, method).catch((error: unknown) => {
      throw error instanceof Refusal && [405, 409].includes(error.status) ? meaningOf(error) : error;
    });
    return { url, number: pull, commit };
  },
};

async function requireSamePull(effect: Merge, github: GitHubApi): Promise<Pull> {
  const pull = await requireOpenPull(effect, github);
  const { number, head, base, mergeable } = pull;
  if (head !== effect.commit) throw moved(effect.branch, effect.commit);
  if (base !== effect.base) throw new Stale(`PR #${number} now goes into ${base}, not ${effect.base}.`);
  if (mergeable === false) throw new Stale(`PR #${number} has a conflict with ${base}.`);
  return pull;
}

/** Stale only if something has changed that a new proposal could take in. */
function meaningOf({ message }: Refusal): Error {
  // GitHub's answer to a merge that comes just after another.
  if (/Base branch was modified/i.test(message)) return new Outage(message);
  if (!/(is|are) not allowed on this repository/i.test(message)) return new Stale(message);
  return new Problem(
    message,
    "Allow that way of merging on GitHub and run `sereno resume`, or set the routine's `merge` to another.",
  );
}

function requireVouching(pull: Pull, checks: RemoteChecks): void {
  if (pull.mergeable === null) throw new Outage(`GitHub has not yet worked out whether PR #${pull.number} can merge.`);
  if (!isVouchedFor(pull, checks))
    throw new Stale(`The token may not see the checks, and GitHub calls PR #${pull.number} ${pull.mergeState}.`);
}

/** What the merge would pass over, for the proposal to say. */
export function caveatsOf(checks: RemoteChecks): Pick<Merge, "limited" | "despite"> {
  const required = requiredOf(checks).all;
  const others = checks.all.filter((check) => check.state !== "passed" && !required.includes(check));
  return { limited: checks.limited, despite: others.map(({ name }) => name) };
}

function requireChecks({ limited, despite = [] }: Merge, checks: RemoteChecks): void {
  const blocking = new Set([
    ...requiredOf(checks).all.flatMap(({ name, state }) => (state === "passed" ? [] : name)),
    ...checks.failed.filter((name) => !despite.includes(name)),
  ]);
  if (blocking.size > 0) throw new Stale(`These checks have not passed on GitHub: ${[...blocking].join(", ")}.`);
  const unsaid = checks.limited.filter((name) => !limited.includes(name));
  if (unsaid.length > 0) throw new Stale(`${unsaid.join(", ")} was rate-limited, and the proposal did not say so.`);
}

async function requireReviews(effect: Merge, github: GitHubApi, limited: string[]): Promise<void> {
  const { pull, commit, reviewers = [], approvers = [] } = effect;
  const now = verdictsOn(commit, await remarksOn(github, pull, "review"), limited);
  for (const login of now.objectors) {
    if (reviewers.some((name) => isSameName(name, login)) || (await mayWrite(github, login)))
      throw new Stale(`${login} has asked for changes to PR #${pull}.`);
  }
  const lost = approvers.filter((login) => !now.approvers.includes(login));
  if (lost.length > 0) throw new Stale(`The approval of ${lost.join(", ")} no longer stands.`);
}
