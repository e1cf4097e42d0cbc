// Which issues the queue would take, in order, and why it skips the others.
import {
  type GitHubReader,
  type Issue,
  type Labelling,
  list,
  plural,
  type QueueLook,
  type Report,
} from "../../src/index.ts";
import { gitHubOf, isAmong } from "../shared/trust.ts";
import { blockageAmong } from "./blockers.ts";
import type { Options, Take } from "./options.ts";

type Verdict = { issue: Issue } & ({ take: Take } | { reason: string });

export interface Chosen {
  issues: { number: number; title: string; critical: boolean }[];
  skipped: { number: number; reason: string }[];
}

function inOrder(issues: Issue[], critical: string): Issue[] {
  const rank = ({ labels }: Issue): number => Number(!isAmong(critical, labels));
  return issues.toSorted((a, b) => rank(a) - rank(b) || a.createdAt.localeCompare(b.createdAt) || a.number - b.number);
}

/** One issue at a time, so that taking the first costs no requests for the rest. */
export async function* judgeIssues(
  look: QueueLook,
  options: Options,
  { explain = false } = {},
): AsyncGenerator<Verdict> {
  const github = gitHubOf(look);
  const listed = await github.openIssues(options.labels.ready);
  // A page can repeat an issue when the list moves between two requests.
  const ready = [...new Map(listed.map((issue) => [issue.number, issue])).values()];
  const blockage = blockageAmong(github, ready, explain);

  async function judge(issue: Issue): Promise<Verdict> {
    const obstacle = obstacleTo(issue, options) ?? (await blockage(issue));
    if (obstacle) return { issue, reason: obstacle };
    const labelling = await authorityFor(github, issue, options);
    if (typeof labelling === "string") return { issue, reason: labelling };
    const take = { issue: issue.number, labelling: labelling.id };
    const run = look.takenBy({ take });
    if (run)
      return {
        issue,
        reason: run.ended ? `already had ${run.id}; label it again for another run` : `taken by ${run.id}`,
      };
    // The list can lag behind what another queue has just done.
    const late = explain ? undefined : obstacleTo(await github.issue(issue.number), options);
    return late ? { issue, reason: late } : { issue, take };
  }

  for (const issue of inOrder(ready, options.labels.critical)) yield await judge(issue);
}

export function obstacleTo(issue: Issue | undefined, { labels }: Options): string | undefined {
  if (!issue?.isOpen) return "closed";
  if (issue.isPull) return "a pull request";
  if (!isAmong(labels.ready, issue.labels)) return `no longer labelled ${labels.ready}`;
  return issue.assignees.length > 0 ? `assigned to ${issue.assignees.join(", ")}` : undefined;
}

/** The labelling that vouches for the issue's text as it is now, or why there is none. */
export async function authorityFor(
  github: GitHubReader,
  issue: Issue,
  { labels }: Options,
): Promise<Labelling | string> {
  const labelling = await github.labellingOf(issue.number, labels.ready);
  if (!labelling) return "GitHub does not say who labelled it";
  // An issue template puts labels on in its author's name.
  if (!(await github.isCollaborator(labelling.by))) return `labelled by ${labelling.by}, who has no write access`;
  if (await github.isCollaborator(issue.author)) return labelling;
  const editedAt = await github.lastEditOf(issue);
  return editedAt && Date.parse(editedAt) >= Date.parse(labelling.at)
    ? "an outsider's issue, edited after it was labelled; read it, and label it again"
    : labelling;
}

export async function select(look: QueueLook, options: Options): Promise<Report<Chosen>> {
  const data: Chosen = { issues: [], skipped: [] };
  for await (const verdict of judgeIssues(look, options, { explain: true })) {
    const { number, title, labels } = verdict.issue;
    if ("reason" in verdict) data.skipped.push({ number, reason: verdict.reason });
    else data.issues.push({ number, title, critical: isAmong(options.labels.critical, labels) });
  }
  const taken = data.issues.map(({ number, title, critical }) => `#${number} ${title}${critical ? " (critical)" : ""}`);
  return {
    summary: `${plural(data.issues.length, "issue")} to take, of those labelled ${options.labels.ready}`,
    blocks: [
      ...list("Would take, in this order", taken),
      ...list(
        "Skipped",
        data.skipped.map(({ number, reason }) => `#${number}: ${reason}`),
      ),
    ],
    data,
  };
}
