import { type Block, type Line, list, type Report, type Run } from "../../src/index.ts";
import { branchModel } from "./checks/plan.ts";
import type { Signed } from "./data.ts";
import { sizeOf } from "./definitions.ts";
import { documentsOf, type Work } from "./work.ts";

/** Every report ends with where the work stands, so that every view shows it. */
export function tell(
  run: Run,
  work: Work,
  headline: string,
  more: Omit<Report, "summary" | "data"> = {},
): Promise<void> {
  const { slug, goal, workflow, slots, purse, answers, cards, choice, tickets } = work;
  const stages = slots.map(({ name, status, note }) => ({ name, status, note }));
  const branches = work.plan && branchModel(work.plan, run.id);
  const facts: [string, Line | undefined][] = [
    ["Scope", `${workflow.name}, ${sizeOf(workflow)}`],
    ["Spent", purse.describe()],
    ["Branches", branches?.description],
    ["Chosen", choice && `variant ${choice.variant} of round ${choice.round}, ${choice.name}`],
    ["Tickets", tickets?.map((number) => `#${number}`).join(", ")],
  ];
  const standing: Block[] = [
    ...list(
      "What to watch",
      cards.map(({ title, breaks, query }) => [{ strong: title }, `\nCan break: ${breaks}\nQuery: ${query}`]),
    ),
    ...list(
      "Stages",
      stages.map(({ name, status, note }) => `${name}: ${note ?? (status === "running" ? "begun" : status)}`),
    ),
    { type: "facts", facts: facts.flatMap(([label, value]): [string, Line][] => (value ? [[label, value]] : [])) },
  ];
  return run.report({
    ...more,
    summary: `${slug}: ${headline}`,
    blocks: [...(more.blocks ?? []), ...standing],
    data: {
      slug,
      goal,
      scope: workflow.name,
      stages,
      budget: purse.budget,
      branchModel: branches?.description,
      cards,
      answers,
      signed: signedOf(work),
      tickets,
    },
  });
}

export function signedOf({ slots, plan, choice }: Work): Signed | undefined {
  const isSigned = (name: string): boolean => slots.some((slot) => slot.name === name && slot.signed);
  const documents = documentsOf(slots.filter(({ name }) => name === "what" || name === "how"));
  if (choice && isSigned("build")) return { documents, choice };
  return plan && isSigned("plan") ? { documents, stories: plan.waves.flat() } : undefined;
}
