// What the owner has answered, in this work and before it.
import { clip, digest, type Look, type Run } from "../../src/index.ts";
import { type Answer, workData } from "./data.ts";
import type { Work } from "./work.ts";

const MOST_REMEMBERED = 200;

/** The same for the same words, whatever their case and punctuation. */
export function idOf(question: string): string {
  return digest(question.toLowerCase().match(/[\p{L}\p{N}+#]+/gu) ?? question).slice(0, 6);
}

export function answersOf({ answers, remembered }: Work): Answer[] {
  return [...answers, ...remembered.filter(({ id }) => !answers.some((own) => own.id === id))];
}

/** It takes the place of an earlier answer to that question. */
export function keepAnswer(work: Work, question: string, answer: string): void {
  const id = idOf(question);
  work.answers = [...work.answers.filter((other) => other.id !== id), { id, question, answer }];
}

/** Done as each stage begins, since earlier work may still be collecting answers. */
export async function recall(run: Run, work: Work): Promise<void> {
  work.remembered = await run.step("recall", () => earlierAnswers(run));
}

/** The newest answer to a question stands. */
function earlierAnswers(look: Look): Answer[] {
  const told = [...look.history()].map(({ startedAt, reports }) => {
    const { goal = "", answers = [] } = workData.safeParse(reports.at(-1)?.data).data ?? {};
    return { startedAt, answers: answers.map((answer) => ({ ...answer, about: `the goal "${clip(goal, 120)}"` })) };
  });
  for (const { id: task, startedAt, proposals } of look.history("task")) {
    const answers = proposals.flatMap(({ effect: { question }, decision }) =>
      typeof question === "string" && decision?.note
        ? [{ id: idOf(question), question, answer: decision.note, about: task }]
        : [],
    );
    told.push({ startedAt, answers });
  }
  const oldestFirst = told.sort((a, b) => a.startedAt.localeCompare(b.startedAt)).flatMap(({ answers }) => answers);
  return [...new Map(oldestFirst.map((answer) => [answer.id, answer])).values()].slice(-MOST_REMEMBERED);
}
