// Nothing after a stage runs until its files are signed.
import { type Block, Problem, type Run, signFiles } from "../../src/index.ts";
import { askUntil, Stopped, says } from "./ask.ts";
import { branchModel } from "./checks/plan.ts";
import { readFiles } from "./edits.ts";
import { fileBlocks, gist, shortened } from "./gist.ts";
import { type Inspection, inspect } from "./inspect.ts";
import { bullets } from "./prompt.ts";
import { tell } from "./report.ts";
import { nameOf, type Slot, type Work } from "./work.ts";

/** What a stage knows of its own result, beyond its files. */
export interface Evidence {
  /** Each stops an automatic gate. */
  doubts?: string[];
  blocks?: Block[];
  commit?: string | undefined;
}

/** Resolves to the owner's note if the stage is sent back. Once it is signed, `slot.signed` holds its files. */
export async function gate(
  stageRun: Run,
  work: Work,
  slot: Slot,
  evidence: Evidence = {},
): Promise<string | undefined> {
  const title = nameOf(slot);
  let edited: string | undefined;
  for (let look = 1; ; look += 1) {
    const run = stageRun.scope(`gate-${look}`);
    const files = await readFiles(run, work, slot);
    const found = await inspect(run, work, slot, files);
    if (slot.name === "plan") work.plan = found.plan;
    if (found.plan) {
      const { description } = branchModel(found.plan, run.id);
      await run.step("branches", () => run.progress(`Branch model: ${description}`));
    }
    if (found.cards) work.cards = found.cards;

    if (slot.name === "plan" && !found.plan) {
      const question = `The plan cannot be built, so it cannot be signed.\n${bullets(shortened(found.faults))}\nEdit the files in ${run.files.pathOf(slot.folder)} and answer "done", say what the planner should change, or answer "stop".`;
      const answer = await askUntil(run, "mend", { question, because: "the plan was given up" }, (said) => said);
      if (says(answer, "done")) continue;
      return answer;
    }

    const doubts = [...doubtsOf(work, slot, found), ...(evidence.doubts ?? [])];
    const isAutomatic = slot.gate === "auto" && doubts.length === 0 && look === 1;
    const notes = [
      edited && `${edited} The files were checked again, and this asks about them as they are now.`,
      slot.gate === "auto" &&
        doubts.length > 0 &&
        "It was not signed automatically, for the reasons under Residual risk.",
    ];
    slot.note = "at its gate";
    await tell(run, work, `sign ${title}?`, {
      blocks: [
        ...notes.flatMap((text): Block[] => (text ? [{ type: "text", text }] : [])),
        ...gist(files, found),
        ...(evidence.blocks ?? []),
      ],
      details: fileBlocks(files),
      unknown: found.urls.map((url) => `${url} is cited, and was not opened.`),
    });
    const { status, note, decision } = await run.propose("sign", {
      effect: signFiles(slot.folder, files, { title, commit: evidence.commit }),
      // An approval at the terminal carries over an edit only if these have not grown.
      risk: [...shortened(doubts), "The checks show that its sources exist, not that it read them rightly."],
      revise: `What should ${title} do differently?`,
      policy: isAutomatic ? `the ${work.workflow.name} scope's automatic gate` : undefined,
    });
    slot.note = undefined;
    if (status === "revised") return note;
    if (status === "rejected") throw new Stopped(`${title} was rejected`);
    if (status === "failed")
      throw new Problem(`${title} could not be signed: ${note}`, "Put that right, then run `sereno resume`.");
    if (status === "applied") {
      const by = decision?.via === "policy" ? "automatically" : `by ${decision?.name ?? decision?.by}`;
      Object.assign(slot, { signed: files, note: `signed ${by}` });
      return undefined;
    }
    edited = note;
  }
}

function doubtsOf({ purse, plan }: Work, { name, stage }: Slot, { faults, open, undeclared }: Inspection): string[] {
  return [
    ...faults.map((fault) => `A check failed: ${fault}`),
    ...open.map((question) => `A question is open: ${question}`),
    ...undeclared.map((file) => `An undeclared path changed: ${file}`),
    ...purse.doubts(stage.budget ?? (name === "build" ? plan?.budget : undefined)),
  ];
}
