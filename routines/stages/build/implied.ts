import { stringify } from "yaml";
import * as z from "zod";
import type { Run } from "../../../src/index.ts";
import { join } from "../../shared/prompts.ts";
import type { Plan } from "../checks/plan.ts";
import type { Story } from "../data.ts";
import { contextOf } from "../prompt.ts";
import { text } from "../schema.ts";
import { voiceOf } from "../voice.ts";
import type { Slot, Work } from "../work.ts";

const answer = z.object({
  title: text.max(72).describe("Imperative, as the subject of a commit."),
  story: text.describe("What to build, then the acceptance criteria as a list."),
  paths: z
    .array(text)
    .min(1)
    .describe("Every file that it may change, tests and docs included. Narrow globs are allowed."),
  done: z.array(text).min(1).describe("Shell commands that exit 0 once it is built, with no network."),
});

/** Where the scope skips Plan, the whole work is one story. It declares no stakes: nobody signed any. */
export async function impliedPlan(run: Run, work: Work, slot: Slot): Promise<Plan> {
  const { answer: written } = await run.agent("story", {
    role: "read-only",
    prompt: join(
      "# Write the one story",
      "This scope has no plan, so the whole work is one story for one builder. Find the files that must change and the commands that would show it done, using only commands that this repository really has. Add nothing to what was signed.",
      contextOf(work, slot),
    ),
    answer,
    ...voiceOf(slot),
  });
  const { title, story: body, paths, done } = written;
  return {
    epics: [{ id: "E1", title }],
    waves: [[{ id: "S1", title, epic: "E1", depends_on: [], paths, done, body }]],
    budget: undefined,
  };
}

export function storyFile({ id: _id, body, ...frontMatter }: Story): string {
  return `---\n${stringify(frontMatter)}---\n${body}\n`;
}
