// What a retro reads. The agent cannot reach GitHub or sereno's state, so it is all put in the prompt.
import { clip, type GitHubReader, type Run } from "../../src/index.ts";
import { quoted } from "../shared/prompts.ts";
import { feedbackOn, isTrusted } from "../shared/trust.ts";

/** In characters, shared evenly, so that one long log cannot crowd out the rest. */
const FOR_PULLS = 80_000;
const FOR_LOGS = 160_000;
const FOR_ISSUES = 30_000;

export interface Sources {
  pulls: number[];
  /** Ids of the runs whose logs and transcripts are read. */
  runs: string[];
  /** Trusted besides the collaborators. Default: CodeRabbit, in its reviews. */
  reviewers?: string[] | undefined;
}

export interface Evidence {
  text: string;
  openIssues: number[];
}

export async function gather(run: Run, { pulls, runs, reviewers }: Sources): Promise<Evidence> {
  const { github } = run;
  const sections: string[] = [];
  for (const number of pulls)
    if (github)
      sections.push(
        `## PR #${number}\n\n${quoted(clip(await storyOf(github, reviewers, number), FOR_PULLS / pulls.length))}`,
      );
  for (const id of runs) {
    const logs = run.logsOf(id, FOR_LOGS / runs.length).filter(({ text }) => text.trim());
    const each = Math.ceil(FOR_LOGS / runs.length / logs.length);
    sections.push(
      `## The ends of the logs of ${id}`,
      ...logs.map(({ name, text }) => `${name}\n${quoted(text.slice(-each))}`),
    );
  }
  const open = ((await github?.openIssues()) ?? []).filter(({ isPull }) => !isPull).reverse();
  const titles: string[] = [];
  for (const { number, title, author } of open)
    if (github && (await isTrusted(github, reviewers ?? [], author))) titles.push(`#${number} ${title}`);
  sections.push(`## Open issues, newest first\n\n${quoted(clip(titles.join("\n"), FOR_ISSUES) || "None.")}`);
  return { text: sections.join("\n\n"), openIssues: open.map(({ number }) => number) };
}

async function storyOf(github: GitHubReader, reviewers: Sources["reviewers"], number: number): Promise<string> {
  const pull = await github.issue(number);
  const opening =
    pull && (await isTrusted(github, reviewers ?? [], pull.author))
      ? `${pull.title}\n${clip(pull.body, 1_500)}`
      : "(An outsider's text is left out.)";
  const remarks = (await feedbackOn(github, number, reviewers))
    .filter(({ body, verdict }) => body.trim() || verdict === "CHANGES_REQUESTED")
    .map(
      ({ isOwn, author, verdict, place, body }) =>
        `${[isOwn ? "The agent" : author, verdict, place].filter(Boolean).join(", ")}: ${clip(body, 1_200)}`,
    );
  return [opening, ...remarks].join("\n\n");
}
