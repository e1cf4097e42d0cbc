// A stage's folder, and what the owner changes in it.
import type { Run, Texts } from "../../src/index.ts";
import { section } from "../shared/prompts.ts";
import { answersOf, idOf, keepAnswer } from "./answers.ts";
import { citationsIn, plain, urlsIn } from "./checks/sources.ts";
import { quote } from "./prompt.ts";
import type { Slot, Work } from "./work.ts";

export async function writeFiles(run: Run, name: string, slot: Slot, files: Texts): Promise<void> {
  slot.drafted = files;
  await run.step(name, () => run.files.write(slot.folder, files));
}

/** The folder as it is now. An address or an answer that the owner wrote into it counts as theirs from here on. */
export async function readFiles(run: Run, work: Work, slot: Slot): Promise<Texts> {
  const files = await run.step("read", () => run.files.read(slot.folder));
  const drafted = urlsIn(citationsIn(slot.drafted ?? {}));
  work.told.push(...urlsIn(citationsIn(files)).filter((url) => !drafted.includes(url)));
  const questions = editedAmong(files, slot)["questions.md"] ?? "";
  for (const [, question = "", below = ""] of questions.matchAll(/^[-*] \[x\] (.+)((?:\n(?![-*] \[|#).+)+)/gim)) {
    const known = answersOf(work).find(({ id }) => id === idOf(question))?.answer ?? "";
    if (plain(below) && plain(below) !== plain(known)) keepAnswer(work, question, plain(below));
  }
  return files;
}

/** For Build's agents, who are not given the folder. */
export async function editsSection(run: Run, work: Work, slot: Slot): Promise<string> {
  const edited = editedAmong(await readFiles(run.scope("edits"), work, slot), slot);
  return section("Build's files, as the owner edited them", quote(edited));
}

function editedAmong(files: Texts, { drafted = {} }: Slot): Texts {
  return Object.fromEntries(Object.entries(files).filter(([name, text]) => text !== drafted[name]));
}
