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
import type { Options, Take } from "./options.ts";
import { gitHubOf, isAmong } from "./trust.ts";

type Verdict = { issue: Issue } & ({ take: Take } | { reason: string });

export interface Chosen {
  issues: { number: number; title: string; critical: boolean }[];
  skipped: { number: number; reason: string }[];
}

const BOX = String.raw`\[[ x]\]`;
/** What may follow a number: the rest of its line if a list goes on below, or else words in brackets. */
const REMARK = String.raw`[^\n]{0,300}(?=\n\s*[-*] (?:${BOX} )?#\d)| *\([^()\n]{0,300}\)`;
const BLOCKED_BY = new RegExp(
  String.raw`\bblocked[ -]by\b[:*_\s-]*(?:${BOX} )?((?:#\d+\b(?:${REMARK})?(?:[\s,&*-]|and\b|${BOX})*)+)`,
  "gi",
);

/** "Blocked by #1, #2 and #3", on one line or as a list under it. */
export function blockersNamedIn(body: string): number[] {
  const lists = [...body.matchAll(BLOCKED_BY)].map(([, numbers = ""]) => numbers);
  return [...new Set(lists.flatMap((numbers) => numbers.match(/(?<=#)\d+/g) ?? []).map(Number))];
}

export function inOrder(issues: Issue[], critical: string): Issue[] {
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
  const known = new Map<number, Issue | undefined>(listed.map((issue) => [issue.number, issue]));
  const ready = [...known.values()].filter((issue) => issue !== undefined);

  async function blockage({ number, body, openBlockers }: Issue): Promise<string | undefined> {
    if (openBlockers && !explain) return "blocked";
    const linked = openBlockers === 0 ? [] : await github.blockersOf(number);
    const open = linked.filter(({ isOpen }) => isOpen).map((blocker) => `#${blocker.number}`);
    for (const other of blockersNamedIn(body).filter((named) => named !== number)) {
      if (!known.has(other)) known.set(other, await github.issue(other));
      const blocker = known.get(other);
      if (blocker?.isOpen !== false) open.push(blocker ? `#${other}` : `#${other}, which cannot be found`);
    }
    if (open.length > 0) return `blocked by ${[...new Set(open)].join(", ")}`;
    return openBlockers ? "blocked by an issue that the token cannot see" : undefined;
  }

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
