// At the terminal, the files that the owner approves are those on the disk, edits included.
import { asEdited } from "../approval/effects/sign.ts";
import { digest } from "../base/digest.ts";
import { decideHere, type Said } from "../schedule/decide-here.ts";
import type { Loop } from "../schedule/loop.ts";
import type { Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { drive } from "./follow.ts";
import { say } from "./output.ts";

/**
 * Resolves to the proposal that the decision ended on. An approval of edited files is stale, so the routine checks them
 * and asks again. That is approved too, if it is about exactly those files and brings no new risk.
 */
export async function decideAtTerminal(loop: Loop, run: RunStore, asked: Proposal, said: Said): Promise<Proposal> {
  const edited = said.verdict === "approve" && asEdited(asked.effect);
  await decideHere(loop.context, run, asked, said);
  if (!edited) return asked;
  say("· The files were edited, so they are checked again");
  await drive(loop, run);
  const known = asked.risk.map((line) => digest(line));
  const again = run.proposals.read().find(({ status }) => status === "pending");
  if (!again) return asked;
  if (digest(again.effect) !== digest(edited) || !again.risk.every((line) => known.includes(digest(line)))) {
    say("Nothing is signed yet: the edited files raise something that you have not seen.");
    return asked;
  }
  await decideHere(loop.context, run, again, said);
  return again;
}
