import * as z from "zod";
import { Refusal } from "../../github/api.ts";
import { mandate } from "../../github/issues.ts";
import { addLabels, createPull, type Pull, pullsFrom, requestReviews } from "../../github/pulls.ts";
import { describeDecision } from "../../views/decision.ts";
import { toMarkdown } from "../../views/markdown.ts";
import { branchTaken, newBranch, requireSameBase } from "./branch.ts";
import { requireMandate } from "./issue.ts";
import { type EffectKind, type Means, remoteOf, Stale } from "./kind.ts";

const schema = newBranch.extend({
  kind: z.literal("open-pr"),
  title: z.string().min(1),
  body: z.string(),
  draft: z.boolean(),
  labels: z.array(z.string()),
  reviewers: z.array(z.string()),
  mandate: mandate.optional(),
});
type OpenPr = z.infer<typeof schema>;

export const openPr: EffectKind<OpenPr> = {
  schema,
  describe: ({ draft, branch, base, repository }) =>
    `Open a ${draft ? "draft " : ""}PR from branch ${branch} into ${base} of ${repository}; no merge.`,
  async lookUp(effect, means) {
    const found = await findPull(effect, means);
    return found && { url: found.url, number: found.number, branch: effect.branch, commit: effect.commit };
  },
  recheck: requireMandate,
  async precondition(effect, means) {
    await requireMandate(effect, remoteOf(means).github);
    const tip = means.triedBefore ? await means.clone.branchTip(remoteOf(means).remote, effect.branch) : undefined;
    // Half done is finished, not abandoned: the base was checked before the push.
    if (tip === effect.commit) return;
    if (means.pushed)
      throw new Stale(`The branch ${effect.branch} was pushed, and someone has since ${tip ? "moved" : "deleted"} it.`);
    await requireSameBase(effect, means);
  },
  async apply(effect, means) {
    const { github, remote } = remoteOf(means);
    const { branch, commit, title, base, draft } = effect;
    if (!means.pushed) {
      if (!(await means.clone.push(remote, commit, branch))) throw branchTaken(branch);
      means.savePushed();
    }
    const body = `${effect.body}\n\n${toMarkdown([{ type: "text", text: describeDecision(means.decision) }])}`;
    const { url, number } = await createPull(github, { title, body, head: branch, base, draft }).catch(
      async (error: unknown) => {
        // GitHub's list can lag behind a write, so the look-up may have missed it.
        const existing = error instanceof Refusal && error.status === 422 && (await findPull(effect, means));
        if (existing) return existing;
        throw error;
      },
    );
    return { url, number, branch, commit };
  },
  async finish({ labels, reviewers }, { number = 0 }, means) {
    const { github } = remoteOf(means);
    const leftOut = [
      labels.length > 0 && (await addLabels(github, number, labels).catch(refused("labels"))),
      reviewers.length > 0 && (await requestReviews(github, number, reviewers).catch(refused("reviewers"))),
    ];
    return leftOut.filter(Boolean).join(" ") || undefined;
  },
};

async function findPull({ branch, commit }: OpenPr, means: Means): Promise<Pull | undefined> {
  const pulls = await pullsFrom(remoteOf(means).github, branch);
  // Once our push is in, someone may have added a commit to the pull request.
  return pulls.find(({ head, state }) => head === commit || (means.pushed && state === "open"));
}

/** The pull request is open either way, so a refusal here is told, and is no failure. */
function refused(what: string): (error: unknown) => string {
  return (error) => {
    if (error instanceof Refusal) return `The ${what} were not set. ${error.message}`;
    throw error;
  };
}
