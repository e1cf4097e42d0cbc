// approve, reject, revise and answer.
import { Refused } from "../../approval/decide.ts";
import { BadInput, Problem } from "../../base/problem.ts";
import { type Decision, isBookkeeping, type Proposal } from "../../store/records/proposal.ts";
import type { RunStore } from "../../store/run.ts";
import { openContext } from "../context.ts";
import { afterDecision } from "../deciding.ts";
import { drive, printRun } from "../follow.ts";
import { findRun } from "../home.ts";
import { makeLoop } from "../loop.ts";
import type { Flags } from "../output.ts";
import { decideAtTerminal } from "../signing.ts";

interface DecideFlags extends Flags {
  verdict: Decision["verdict"];
  proposal?: string;
  without?: string[];
  throughMerge?: boolean;
}

export async function main(flags: DecideFlags, part: string, words: string[] = []): Promise<void> {
  const context = openContext(flags);
  const run = findRun(context.home, part);
  let proposal = choose(run, flags.proposal);
  const note = [...words, ...(flags.without ? ["without", flags.without.join(", ")] : [])].join(" ").trim();
  const loop = makeLoop(context, { attended: true });
  try {
    proposal = await decideAtTerminal(loop, run, proposal, {
      verdict: flags.verdict,
      note: note || undefined,
      through: flags.throughMerge,
      via: "cli",
    });
  } catch (error) {
    // It may have been refused for a reply or a deadline that no pass has acted on yet.
    if (error instanceof Refused) await loop.advance(run);
    throw error;
  }
  await drive(loop, run);
  const { proposals } = printRun(flags, run, afterDecision(proposal));
  if (proposals.some(({ name, status }) => name === proposal.name && status === "stale")) process.exitCode = 1;
}

function choose(run: RunStore, name: string | undefined): Proposal {
  const proposals = run.proposals.read().filter((proposal) => name === undefined || proposal.name === name);
  const pending = proposals.filter(({ status }) => status === "pending");
  if (pending.length > 1) {
    throw new BadInput(
      `${run.id} has several proposals waiting:${pending.map((each) => `\n  ${each.name}: ${each.description}`).join("")}`,
      "Name one with --proposal.",
    );
  }
  const found = pending[0] ?? proposals.findLast((proposal) => !isBookkeeping(proposal));
  if (!found)
    throw new Problem(
      `${run.id} has no proposal${name ? ` named ${name}` : ""}.`,
      "`sereno show` says where it stands.",
    );
  return found;
}
