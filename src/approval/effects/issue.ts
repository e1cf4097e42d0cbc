// Bookkeeping on an issue or a pull request that is there already.
import * as z from "zod";
import { Problem } from "../../base/problem.ts";
import { type GitHubApi, undefinedOn } from "../../github/api.ts";
import { addComment, marker, remarksOn } from "../../github/comments.ts";
import { endOf, getIssue, type Issue, isSameName, issue as issueReply, type Mandate } from "../../github/issues.ts";
import { addLabels } from "../../github/pulls.ts";
import { type EffectKind, type Means, remoteOf, Stale } from "./kind.ts";

export const labelName = z.string().trim().min(1).max(50);

const onIssue = z.strictObject({ repository: z.string(), issue: z.int().min(1) });
const commentSchema = onIssue.extend({
  kind: z.literal("comment"),
  body: z.string().min(1),
  replyTo: z.string().regex(/^\d+$/).optional(),
  mark: z.string(),
});
/** With `undo`, it gives the issue back. */
const assignSchema = onIssue.extend({ kind: z.literal("assign"), login: z.string(), undo: z.boolean() });
const labelSchema = onIssue.extend({ kind: z.literal("label"), add: z.array(labelName), remove: z.array(labelName) });

export const comment: EffectKind<z.infer<typeof commentSchema>> = {
  schema: commentSchema,
  allowsPolicy: true,
  describe: ({ issue, repository, replyTo }) =>
    `${replyTo ? "Reply to a review comment" : "Comment"} on #${issue} in ${repository}.`,
  async lookUp({ issue, replyTo, mark }, means) {
    const remarks = await remarksOn(remoteOf(means).github, issue, replyTo ? "line" : "comment");
    const found = remarks.find(({ isOwn, body }) => isOwn && body.endsWith(marker(mark)));
    return found && { number: issue, url: found.url };
  },
  precondition: async (effect, means) => void (await requireOpen(effect, means)),
  async apply({ issue, body, replyTo, mark }, means) {
    const text = `${body}\n\n${marker(mark)}`;
    const url = await addComment(remoteOf(means).github, issue, text, replyTo).catch(undefinedOn(404));
    if (!url) throw new Stale("What it answers has been deleted.");
    return { number: issue, url };
  },
};

export const assign: EffectKind<z.infer<typeof assignSchema>> = {
  schema: assignSchema,
  allowsPolicy: true,
  describe: ({ issue, repository, login, undo }) =>
    undo
      ? `Give #${issue} in ${repository} back: unassign ${login}.`
      : `Assign #${issue} in ${repository} to ${login}.`,
  async lookUp({ issue, login, undo }, means) {
    const found = await getIssue(remoteOf(means).github, issue);
    return isAssigned(found, login) !== undo ? { number: issue } : undefined;
  },
  async precondition(effect, means) {
    if (effect.undo) return;
    const { assignees } = await requireOpen(effect, means);
    if (assignees.length > 0) throw new Stale(`#${effect.issue} is assigned to ${assignees.join(", ")}.`);
  },
  async apply({ issue, login, undo, repository }, means) {
    const after = await remoteOf(means)
      .github.send(undo ? "DELETE" : "POST", "/issues/{issue}/assignees", issueReply, { issue, assignees: [login] })
      .catch(undefinedOn(410));
    if (isAssigned(after, login) !== undo) return { number: issue };
    // GitHub answers as if it had worked.
    throw new Problem(
      `GitHub did not let ${login} change who has #${issue}.`,
      `Give GITHUB_TOKEN write access to ${repository}, then run \`sereno resume\`.`,
      { code: "github-auth" },
    );
  },
};

export const label: EffectKind<z.infer<typeof labelSchema>> = {
  schema: labelSchema,
  allowsPolicy: true,
  describe: ({ issue, repository, add, remove }) =>
    `Label #${issue} in ${repository}: ${[...add.map((name) => `add ${name}`), ...remove.map((name) => `remove ${name}`)].join(", ")}.`,
  async lookUp({ issue, add, remove }, means) {
    const { labels = [] } = (await getIssue(remoteOf(means).github, issue)) ?? {};
    const has = (name: string): boolean => labels.some((other) => isSameName(name, other));
    return add.every(has) && !remove.some(has) ? { number: issue } : undefined;
  },
  precondition: async (effect, means) => void (await requireOpen(effect, means)),
  async apply({ issue, add, remove }, means) {
    const { github } = remoteOf(means);
    if (add.length > 0) await addLabels(github, issue, add);
    for (const name of remove)
      await github
        .send("DELETE", "/issues/{issue}/labels/{name}", z.array(z.unknown()), { issue, name })
        .catch(undefinedOn(404));
    return { number: issue };
  },
};

export async function requireMandate({ mandate }: { mandate?: Mandate | undefined }, github: GitHubApi): Promise<void> {
  const end = mandate && (await endOf(github, mandate));
  if (end) throw new Stale(end);
}

function isAssigned(issue: Issue | undefined, login: string): boolean {
  return issue?.assignees.some((other) => isSameName(login, other)) ?? false;
}

async function requireOpen({ issue }: z.infer<typeof onIssue>, means: Means): Promise<Issue> {
  const found = await getIssue(remoteOf(means).github, issue);
  if (!found?.isOpen) throw new Stale(`#${issue} is ${found ? "closed" : "gone"}.`);
  return found;
}
