// One piece of work as it stands. Every replay builds it up again from the saved steps.
import type { Run, Texts } from "../../src/index.ts";
import type { Card } from "./checks/cards.ts";
import type { Plan } from "./checks/plan.ts";
import type { Answer, Choice, Standing } from "./data.ts";
import type { Purse } from "./purse.ts";
import type { Flags, Options, Stage, Workflow } from "./schema.ts";

export interface Work {
  slug: string;
  goal: string;
  workflow: Workflow;
  slots: Slot[];
  purse: Purse;
  /** Given in earlier runs. */
  remembered: Answer[];
  answers: Answer[];
  /** The owner's other words: notes on a stage that was sent back, and addresses cited in an edit. */
  told: string[];
  /** The exit codes of cited commands, by commit and command. */
  exitCodes: Map<string, number | undefined>;
  plan?: Plan | undefined;
  built?: Shipped;
  choice?: Choice | undefined;
  cards: Card[];
  tickets?: number[] | undefined;
}

/** A commit that holds all that was built, and the planned stories in it. */
export interface Shipped {
  commit: string;
  stories: string[];
}

/** A stage, as this workflow uses it. */
export interface Slot extends Standing {
  stage: Stage;
  /** Such as `01-what`. */
  folder: string;
  gate: "human" | "auto";
  flags: Flags;
  /** Its files as the runner last wrote them. What differs from these is the owner's. */
  drafted?: Texts;
  /** Its files as they were signed. Later edits change nothing. */
  signed?: Texts;
}

export function beginWork(workflow: Workflow, stages: Stage[], options: Options, purse: Purse): Work {
  const { slug, goal = slug, model, effort, parallel } = options;
  purse.budget = workflow.budget;
  const slots = slotsOf(workflow, stages, { model, effort, parallel });
  return { slug, goal, workflow, slots, purse, remembered: [], answers: [], told: [], exitCodes: new Map(), cards: [] };
}

function slotsOf(workflow: Workflow, stages: Stage[], flags: Flags): Slot[] {
  const { order, skip } = workflow;
  const isImplicit = skip.includes("plan") && order.includes("build") && !skip.includes("build");
  const further = new Map(Object.entries(workflow.outputs));
  return order.flatMap((name, index) =>
    stages
      .filter((stage) => stage.name === name)
      .map((stage) => ({
        name,
        status: skip.includes(name) ? "skipped" : "pending",
        note: name === "plan" && isImplicit ? "implicit (scope skips Plan)" : undefined,
        stage: {
          ...stage,
          outputs: [...new Set([...stage.outputs, ...(further.get(name) ?? []), "handoff.md"])],
        },
        folder: `${String(index + 1).padStart(2, "0")}-${name}`,
        gate: workflow.gates[name] === "auto" ? "auto" : "human",
        flags,
      })),
  );
}

export function nameOf({ name }: { name: string }): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** The signed files of `slots`, by paths such as `01-what/intent.md`. */
export function documentsOf(slots: Pick<Slot, "folder" | "signed">[]): Texts {
  return Object.fromEntries(
    slots.flatMap(({ folder, signed = {} }) =>
      Object.entries(signed).map(([name, text]) => [`${folder}/${name}`, text]),
    ),
  );
}

/** The commit that a stage reads: what was built, once there is any. */
export function groundOf(run: Run, { built }: Work): { commit: string } {
  return { commit: built?.commit ?? run.start.commit };
}
