import type { Run } from "../../src/index.ts";
import { recall } from "./answers.ts";
import { Stopped } from "./ask.ts";
import { buildStage } from "./build/build.ts";
import { prototypeStage } from "./build/prototype.ts";
import { findWorkflow, loadDefinitions } from "./definitions.ts";
import { draft } from "./draft.ts";
import { gate } from "./gate.ts";
import { Interview } from "./interview.ts";
import { Purse } from "./purse.ts";
import { signedOf, tell } from "./report.ts";
import { runRetro } from "./retro.ts";
import { flags, type Options, tickets } from "./schema.ts";
import { recommendScope } from "./scope.ts";
import { proposeTickets, ticketsOfEarlierRun } from "./tickets.ts";
import { beginWork, nameOf, type Slot, type Work } from "./work.ts";

/** Dollars for recommending a scope, before there is a scope's budget. */
const FIRST_BUDGET = 1;

export async function execute(plain: Run, options: Options): Promise<void> {
  const { slug, goal = slug.replaceAll("-", " "), scope } = options;
  const purse = new Purse(FIRST_BUDGET);
  const run = purse.paying(plain);
  const definitions = await run.step("definitions", async () => {
    const definitions = await loadDefinitions(run.snapshot);
    // Inside the step, so that a run with a misspelt scope has done nothing and can start afresh.
    if (scope) findWorkflow(definitions, scope);
    return definitions;
  });
  let work: Work | undefined;
  try {
    if (options.tickets) return await ticketsOfEarlierRun(run, options.tickets, definitions, options, purse);
    const workflow = scope
      ? findWorkflow(definitions, scope)
      : await recommendScope(run.scope("scope"), definitions, { ...options, goal });
    work = beginWork(workflow, definitions.stages, { ...options, goal }, purse);
    await tell(run, work, "ready to begin");
    if (!workflow.routine) return await runStages(run, work, options);
    if (options.paced) await run.hold("turn", `sereno work next ${slug}`);
    await runRetro(run.scope("retro"), work);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    if (!work) return run.report({ summary: `${slug}: stopped, because ${error.message}` });
    for (const slot of work.slots.filter(({ status }) => status === "running"))
      Object.assign(slot, { status: "stopped", note: `stopped, because ${error.message}` });
    await tell(run, work, `stopped, because ${error.message}`, { notify: true });
  }
}

async function runStages(run: Run, work: Work, { paced }: Options): Promise<void> {
  const due = work.slots.filter(({ status }) => status === "pending");
  for (const slot of due) {
    const stageRun = run.scope(slot.name);
    if (paced && !(await waitForTurn(stageRun, work, slot))) {
      for (const left of due.slice(due.indexOf(slot)))
        Object.assign(left, { status: "skipped", note: "skipped (handed to the queue)" });
      return tell(run, work, "handed to the queue");
    }
    slot.status = "running";
    work.purse.beginStage();
    await recall(stageRun, work);
    await tell(run, work, `${nameOf(slot)} has begun`);
    if (slot.name !== "build") await documentStage(stageRun, work, slot);
    else await (work.workflow.builds === "prototype" ? prototypeStage : buildStage)(stageRun, work, slot);
    slot.status = "done";
    if (slot !== due.at(-1)) await tell(run, work, `${nameOf(slot)} is done`);
  }
  await tell(run, work, "every stage is done", { notify: true });
}

/** False if the owner has the rest built by the queue instead. */
async function waitForTurn(stageRun: Run, work: Work, slot: Slot): Promise<boolean> {
  for (let round = 1; ; round += 1) {
    const { tickets: asked, ...given } = await stageRun.hold(`turn-${round}`, `sereno work next ${work.slug}`);
    slot.flags = { ...slot.flags, ...flags.parse(given) };
    const signed = signedOf(work);
    if (!asked || !signed) return true;
    if (await proposeTickets(stageRun.scope(`tickets-${round}`), work, signed, tickets.parse(asked).label))
      return false;
    await tell(stageRun, work, "no tickets were made");
  }
}

async function documentStage(stageRun: Run, work: Work, slot: Slot): Promise<void> {
  const interview = new Interview(work);
  let note: string | undefined;
  for (let round = 1; !slot.signed; round += 1) {
    const run = stageRun.scope(String(round));
    await draft(run, work, slot, interview, note);
    note = await gate(run, work, slot);
  }
}
