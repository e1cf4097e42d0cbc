// Runs a stage's checks on its files.
import { dollars, type Run, shortCommit, type Texts } from "../../src/index.ts";
import { answersOf } from "./answers.ts";
import { type Card, readCards } from "./checks/cards.ts";
import { componentFaults } from "./checks/components.ts";
import { type Plan, readPlan } from "./checks/plan.ts";
import { citationsIn, commandsIn, type Ground, sourceFaults, urlsIn } from "./checks/sources.ts";
import { documentsOf, groundOf, type Slot, type Work } from "./work.ts";

export interface Inspection {
  faults: string[];
  open: string[];
  undeclared: string[];
  urls: string[];
  /** The cited commands, and what each gave the runner. */
  commands: string[];
  plan?: Plan | undefined;
  cards?: Card[] | undefined;
}

export async function inspect(run: Run, work: Work, { stage, folder }: Slot, files: Texts): Promise<Inspection> {
  const ground = groundOf(run, work);
  const has = (check: (typeof stage.checks)[number]): boolean => stage.checks.includes(check);
  const citations = has("sources") ? citationsIn(files) : [];
  const exitCodes = new Map<string, number | undefined>();
  for (const [index, command] of commandsIn(citations).entries()) {
    const key = `${ground.commit} ${command}`;
    if (!work.exitCodes.has(key)) work.exitCodes.set(key, await run.exitCodeOf(`source-${index + 1}`, ground, command));
    exitCodes.set(command, work.exitCodes.get(key));
  }

  return run.step("checks", async () => {
    const snapshot = run.snapshotOf(ground);
    const names = Object.keys(files);
    const fits = (name: string, output: string): boolean =>
      output.endsWith("/") ? name.startsWith(output) : name === output;
    const [signed, answers] = [documentsOf(work.slots), answersOf(work)];
    const sources: Ground = {
      snapshot,
      documents: { ...files, ...signed, ...documentsOf([{ folder, signed: files }]) },
      answers: ["goal", ...answers.map(({ id }) => id)],
      ownersWords: [work.goal, ...work.told, ...answers.map(({ answer }) => answer), ...Object.values(signed)],
      search: (text) => run.search(ground, text),
      exitCodes,
    };
    const { plan, faults: planFaults = [] } = has("plan") ? readPlan(files) : {};
    const { cards, faults: cardFaults = [] } = has("cards") ? readCards(files, work.built?.stories ?? []) : {};
    const isTooDear = plan?.budget !== undefined && plan.budget > work.purse.left;
    return {
      faults: [
        ...stage.outputs
          .filter((output) => !names.some((name) => fits(name, output) && files[name]?.trim()))
          .map((output) => `${output} is missing or empty`),
        ...planFaults,
        ...(isTooDear
          ? [`budget.yml:1: the stories come to ${dollars(plan.budget ?? 0)}, and ${dollars(work.purse.left)} is left`]
          : []),
        ...(has("components") ? componentFaults(files["design.md"] ?? "", await snapshot.list()) : []),
        ...cardFaults,
        ...(has("sources") ? await sourceFaults(files, sources) : []),
      ],
      open: [...(files["questions.md"] ?? "").matchAll(/^[ \t]*[-*] \[ \] (.+)/gm)].map(
        ([, question = ""]) => question,
      ),
      undeclared: names.filter((name) => ![...stage.outputs, "questions.md"].some((output) => fits(name, output))),
      urls: urlsIn(citations),
      commands: [...exitCodes].map(
        ([command, code]) =>
          `${command}: ${code === undefined ? "not run" : `exit ${code}`} on ${shortCommit(ground.commit)}`,
      ),
      plan,
      cards,
    };
  });
}
