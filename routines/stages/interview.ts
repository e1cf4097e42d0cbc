// Questions to the owner, none of them twice.
import { plural, type Run } from "../../src/index.ts";
import { answersOf, idOf, keepAnswer } from "./answers.ts";
import { says } from "./ask.ts";
import { tell } from "./report.ts";
import type { Work } from "./work.ts";

export interface Question {
  question: string;
  why: string;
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
    const { slug } = this.#work;
    await tell(run, this.#work, `${plural(questions.length, "question")} for you`);
    for (const [index, { question, why }] of questions.entries()) {
      const answer = await run.ask(
        `question-${index + 1}`,
        `${question}\n${why}\n(${slug}, ${index + 1} of ${questions.length}. Answer "skip" to leave it open.)`,
      );
      if (says(answer, "skip")) this.#leftOpen.add(idOf(question));
      else keepAnswer(this.#work, question, answer);
      // Later runs find the answer in the report, even if this one goes no further.
      await tell(run, this.#work, "a question was answered");
    }
    return questions.some(({ question }) => !this.#leftOpen.has(idOf(question)));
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
