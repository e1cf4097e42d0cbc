import * as z from "zod";
import { clip, plural } from "../../base/text.ts";
import { DAY } from "../../base/time.ts";
import { undefinedOn } from "../../github/api.ts";
import { marker } from "../../github/comments.ts";
import { blockersOf, getIssue, type Issue, isSameName, issue as issueReply } from "../../github/issues.ts";
import { labelName } from "./issue.ts";
import { type EffectKind, type Means, remoteOf } from "./kind.ts";

/** GitHub allows 80 new things a minute, and each dependency is one more. */
const MOST_ISSUES = 100;

const draft = z.strictObject({
  title: z.string().min(1),
  body: z.string(),
  labels: z.array(labelName),
  blockedBy: z.array(z.int()),
});
const schema = z.strictObject({
  kind: z.literal("create-issues"),
  repository: z.string(),
  issues: z
    .array(draft)
    .min(1)
    .max(MOST_ISSUES)
    .refine(
      (issues) => blockersFirst(issues).length === issues.length,
      "has blockers that form a circle, or are not in the list",
    ),
  mark: z.string(),
});
type CreateIssues = z.infer<typeof schema>;

export const createIssues: EffectKind<CreateIssues> = {
  schema,
  allowsPolicy: true,
  describe: ({ issues, repository }) =>
    `Open ${plural(issues.length, "issue")} in ${repository}: ${clip(issues.map(describeDraft).join("; "), 1_500)}.`,
  // Some may be there and some not, so `apply` looks for each.
  lookUp: async () => undefined,
  precondition: async () => {},
  async apply(effect, means) {
    const { github } = remoteOf(means);
    const earlier = means.triedBefore ? await recentIssues(means) : [];
    const made: Issue[] = [];
    for (const [place, { title, body, labels, blockedBy }] of blockersFirst(effect.issues)) {
      const mark = marker(`${effect.mark}-${place}`);
      const blockers = made.filter((_, other) => blockedBy.includes(other));
      // In the text too, so that it is blocked from its first moment, and where GitHub has no dependencies.
      const text = [body, ...blockers.map(({ number }) => `Blocked by #${number}`), mark].join("\n\n");
      means.requireApproval();
      const found = earlier.find((other) => other.body.includes(mark));
      const issue = found ?? (await github.send("POST", "/issues", issueReply, { title, body: text, labels }));
      made[place] = issue;
      const linked = found && blockers.length > 0 ? await blockersOf(github, issue.number) : [];
      for (const { id } of blockers.filter((blocker) => !linked.some((other) => other.id === blocker.id))) {
        const link = { number: issue.number, issue_id: Number(id) };
        await github
          .send("POST", "/issues/{number}/dependencies/blocked_by", issueReply, link)
          .catch(undefinedOn(404, 422));
      }
    }
    return { numbers: made.map(({ number }) => number) };
  },
};

function describeDraft({ title, labels }: z.infer<typeof draft>): string {
  return `“${title}”${labels.length > 0 ? ` (${labels.join(", ")})` : ""}`;
}

/** Each with its place. Those whose blockers can never come first are left out. */
function blockersFirst<T extends { blockedBy: number[] }>(drafts: T[]): [number, T][] {
  const ordered = new Map<number, T>();
  for (;;) {
    const next = [...drafts.entries()].find(
      ([place, { blockedBy }]) => !ordered.has(place) && blockedBy.every((other) => ordered.has(other)),
    );
    if (!next) return [...ordered];
    ordered.set(...next);
  }
}

/** The token's user's issues since the proposal. */
async function recentIssues(means: Means): Promise<Issue[]> {
  const { github } = remoteOf(means);
  const since = Date.parse(means.proposedAt) - DAY;
  const issues = await github.list("/issues", z.array(issueReply), { state: "all" }, (found) =>
    found.some(({ createdAt }) => Date.parse(createdAt) < since),
  );
  // The list can lag behind a write; asking by number does not.
  const listed = Math.max(0, ...issues.map(({ number }) => number));
  for (let next = await getIssue(github, listed + 1); next; next = await getIssue(github, next.number + 1))
    issues.push(next);
  const login = await github.login();
  return issues.filter(({ author }) => isSameName(author, login));
}
