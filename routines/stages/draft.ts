// Investigate, hand off, interview: all that a stage does before its gate.
import * as z from "zod";
import { fileName, type Run, type Texts } from "../../src/index.ts";
import { join } from "../shared/prompts.ts";
import { readFiles, writeFiles } from "./edits.ts";
import { inspect } from "./inspect.ts";
import type { Interview } from "./interview.ts";
import { bullets, readingList, stagePrompt } from "./prompt.ts";
import { voiceOf } from "./voice.ts";
import { groundOf, nameOf, type Slot, type Work } from "./work.ts";

const MOST_INTERVIEWS = 3;
const MOST_REPAIRS = 2;

const ANSWERED =
  "The owner has answered your questions, above. Work the answers in, and cite them. A question with no answer stays open: keep your assumption under Unknowns.";
const FAILED =
  "It failed these checks. Put each right by looking again; if a claim has no source, move it to Unknowns.";

export const draftAnswer = z.object({
  files: z
    .array(z.object({ path: fileName, text: z.string().max(100_000) }))
    .max(120)
    .refine(
      (files) => !files.some(({ path }) => files.some((other) => other.path.startsWith(`${path}/`))),
      "a path cannot be both a file and a folder",
    ),
  questions: z
    .array(z.object({ question: z.string().min(1).max(600), why: z.string().max(1_000) }))
    .max(8)
    .default([]),
});

/** Leaves the stage's files in its folder, as good as a bounded number of drafts makes them. */
export async function draft(
  stageRun: Run,
  work: Work,
  slot: Slot,
  interview: Interview,
  note?: string,
): Promise<Texts> {
  const ground = groundOf(stageRun, work);
  const sentBack = note === undefined ? undefined : `The owner sent it back with this note:\n\n${note}`;
  if (note) work.told.push(note);
  let why = sentBack;
  let [interviews, repairs] = [0, 0];
  for (;;) {
    const run = stageRun.scope(`draft-${interviews + repairs + 1}`);
    const last = await readFiles(run, work, slot);
    const reading = await run.step("reading", () => {
      run.progress(`${nameOf(slot)}: ${why ? "drafting again" : "investigating"}`);
      return readingList(run.snapshotOf(ground));
    });
    const { answer } = await run.agent("agent", {
      role: "read-only",
      from: ground,
      prompt: stagePrompt(work, slot, reading, why ? { files: last, why } : undefined),
      answer: draftAnswer,
      ...voiceOf(slot),
    });
    const unasked = interview.raise(answer.questions);
    const files = {
      // An agent may give only what it changed. In a folder, leaving a file out is how it is deleted.
      ...Object.fromEntries(Object.entries(last).filter(([name]) => slot.stage.outputs.includes(name))),
      ...Object.fromEntries(answer.files.map(({ path, text }) => [path, text])),
      "questions.md": interview.toMarkdown(),
    };
    await writeFiles(run, "write", slot, files);

    if (unasked.length > 0 && interviews < MOST_INTERVIEWS && (await interview.ask(run, unasked))) {
      interviews += 1;
      why = join(sentBack, ANSWERED);
      continue;
    }
    if (repairs === MOST_REPAIRS) return files;
    const { faults, undeclared } = await inspect(run, work, slot, files);
    const wrong = [...faults, ...undeclared.map((name) => `${name} is not one of this stage's files`)];
    if (wrong.length === 0) return files;
    repairs += 1;
    why = join(sentBack, FAILED, bullets(wrong));
  }
}
