// Questions to the owner, none of them twice.
import { digest, type Look, plural, type Run } from "../../src/index.ts";
import { type Answer, workData } from "./data.ts";
import { tell } from "./report.ts";
import { says, type Work } from "./work.ts";

const MOST_REMEMBERED = 200;

export interface Question {
  question: string;
  why: string;
}

/** The same for the same words, whatever their case and punctuation. */
export function idOf(question: string): string {
  return digest(question.toLowerCase().match(/[\p{L}\p{N}+#]+/gu) ?? question).slice(0, 6);
}

/** What the owner told earlier work and earlier tasks. The newest answer to a question stands. */
export function recall(look: Look): Answer[] {
  const told = [...look.history()].map(({ startedAt, reports }) => ({
    startedAt,
    answers: workData.safeParse(reports.at(-1)?.data).data?.answers ?? [],
  }));
  for (const { startedAt, proposals } of look.history("task")) {
    const answers = proposals.flatMap(({ effect: { question }, decision }) =>
      typeof question === "string" && decision?.note ? [{ id: idOf(question), question, answer: decision.note }] : [],
    );
    told.push({ startedAt, answers });
  }
  const oldestFirst = told.sort((a, b) => a.startedAt.localeCompare(b.startedAt)).flatMap(({ answers }) => answers);
  return [...new Map(oldestFirst.map((answer) => [answer.id, answer])).values()].slice(-MOST_REMEMBERED);
}

export function answersOf({ answers, remembered }: Work): Answer[] {
  return [...answers, ...remembered];
}

/** One stage's questions, over all its drafts. */
export class Interview {
  readonly #work: Work;
  readonly #raised = new Map<string, string>();
  readonly #leftOpen = new Set<string>();

  constructor(work: Work) {
    this.#work = work;
  }

  /** Notes a draft's questions, and returns those that nobody has been asked. */
  raise(questions: Question[]): Question[] {
    for (const id of this.#raised.keys()) if (!this.#wasAsked(id)) this.#raised.delete(id);
    const byId = new Map(questions.map((each) => [idOf(each.question), each]));
    for (const [id, { question }] of byId) this.#raised.set(id, question);
    return [...byId].flatMap(([id, each]) => (this.#wasAsked(id) ? [] : [each]));
  }

  /** False if the owner left them all open. */
  async ask(run: Run, questions: Question[]): Promise<boolean> {
    const { answers, slug } = this.#work;
    const before = answers.length;
    await tell(run, this.#work, `${plural(questions.length, "question")} for you`);
    for (const [index, { question, why }] of questions.entries()) {
      const id = idOf(question);
      const answer = await run.ask(
        `question-${index + 1}`,
        `${question}\n${why}\n(${slug}, ${index + 1} of ${questions.length}. Answer "skip" to leave it open.)`,
      );
      if (says(answer, "skip")) this.#leftOpen.add(id);
      else answers.push({ id, question, answer });
      // Later runs find the answer in the report, even if this one goes no further.
      await tell(run, this.#work, "a question was answered");
    }
    return answers.length > before;
  }

  /** questions.md. An empty box is an open question. */
  toMarkdown(): string {
    const oneLine = (text: string): string => text.replace(/\s+/g, " ");
    const items = [...this.#raised].map(([id, question]) => {
      const found = answersOf(this.#work).find((each) => each.id === id);
      return found
        ? `- [x] ${oneLine(question)}\n  ${oneLine(found.answer)} [src: answer:${id}]`
        : `- [ ] ${oneLine(question)}`;
    });
    return `# Questions\n\n${items.join("\n") || "None."}\n`;
  }

  #wasAsked(id: string): boolean {
    return this.#leftOpen.has(id) || answersOf(this.#work).some((each) => each.id === id);
  }
}
