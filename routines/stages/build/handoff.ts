// Build's handoff. The runner writes it from the records, so no agent's claim is in it.
import { type Block, list, shortCommit } from "../../../src/index.ts";
import { join } from "../../shared/prompts.ts";
import { plain } from "../checks/sources.ts";
import { bullets } from "../prompt.ts";
import type { Epic } from "./epic.ts";
import { describeVerdict } from "./review.ts";
import type { Landed } from "./story.ts";

export function storyBlocks({ title, landed }: Epic): Block[] {
  return list(`Built: ${title}`, landed.map(storyLine));
}

function storyLine({ story, commit, verdict }: Landed): string {
  return `${story.id} ${story.title}: ${shortCommit(commit)}, ${describeVerdict(verdict)}`;
}

export function handoffFile(
  parts: Record<"Findings" | "Decisions" | "Unknowns", string[]> & Record<string, string[]>,
): string {
  return `${join("# Build", ...Object.entries(parts).map(([title, items]) => `## ${title}\n\n${bullets(items) || "None."}`))}\n`;
}

/** `planned` are the stories that have a file in `storyFolder`. */
export function handoffOf(epics: Epic[], doubts: string[], storyFolder: string, planned: string[]): string {
  const landed = epics.flatMap((epic) => epic.landed);
  const isPlanned = ({ story }: Landed): boolean => planned.includes(story.id);
  return handoffFile({
    Findings: landed
      .filter(isPlanned)
      .map(
        (each) => `${plain(storyLine(each))}, on ${each.branch} [src: ${storyFolder}/stories/${each.story.id}.md:1]`,
      ),
    Branches: epics.map(({ name, base, tip }) => `${name}: \`git diff ${base.commit} ${tip.commit}\``),
    Checks: epics
      .flatMap(({ proof }) => proof?.checks ?? [])
      .map(({ command, exitCode, commit }) => plain(`\`${command}\` exit ${exitCode} on ${shortCommit(commit)}`)),
    Decisions: landed.filter((each) => !isPlanned(each)).map((each) => plain(`Added ${storyLine(each)}`)),
    Unknowns: landed.flatMap(({ story, verdict }) =>
      verdict.findings.map((finding) => plain(`The reviewer of ${story.id}: ${finding}`)),
    ),
    Doubts: doubts.map(plain),
  });
}
