import type { Block } from "../base/blocks.ts";
import type { Loop } from "../schedule/loop.ts";
import { isBookkeeping, isQuestion, type Proposal, verdictsOf } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { describeOutcome, VERDICT_LABELS } from "../views/decision.ts";
import { diffOf } from "../views/diff.ts";
import { safe } from "../views/plain.ts";
import { type RunRecords, readRun } from "../views/records.ts";
import { nextStep, runBlocks } from "../views/run.ts";
import { colourDiff } from "./commands/diff.ts";
import { decideAtTerminal } from "./signing.ts";

/** The outcome alone, unless the run has more to ask. */
export function afterDecision({ name }: Proposal): (records: RunRecords) => Block[] {
  return (records) => {
    const decided = records.proposals.find((proposal) => proposal.name === name);
    if (
      !decided ||
      decided !== records.proposals.findLast((other) => !isBookkeeping(other)) ||
      decided.status === "revised" ||
      isQuestion(decided)
    )
      return runBlocks(records, { whole: false });
    const next: Block[] = records.status === "done" ? [] : [{ type: "text", text: nextStep(records) }];
    return [{ type: "text", text: describeOutcome(decided) }, ...next];
  };
}

/** The proposal that was decided, or undefined if the person leaves it for later. */
export async function askInTerminal(loop: Loop, run: RunStore, proposal: Proposal): Promise<Proposal | undefined> {
  const { isCancel, select, text } = await import("@clack/prompts");
  const options = [
    // The harmless choice is first, so that a stray Enter approves nothing.
    ...(proposal.effect.commit ? [{ value: "diff" as const, label: "Read the diff" }] : []),
    ...verdictsOf(proposal).map((value) => ({ value, label: VERDICT_LABELS[value] })),
    { value: "later" as const, label: "Decide later" },
  ];
  for (;;) {
    const choice = await select<(typeof options)[number]["value"]>({ message: safe(proposal.description), options });
    if (isCancel(choice) || choice === "later") return undefined;
    if (choice === "diff") {
      console.log(colourDiff(await diffOf(loop.context.home, readRun(run), { commit: proposal.effect.commit })));
      continue;
    }
    const note =
      choice === "revise" || choice === "answer"
        ? await text({ message: safe(proposal.revise ?? "Your answer") })
        : undefined;
    if (isCancel(note) || note === "") continue;
    return decideAtTerminal(loop, run, proposal, { verdict: choice, note, via: "cli" });
  }
}
