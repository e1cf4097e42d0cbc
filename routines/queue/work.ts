// The agents' work on one issue: the first build, and each change after it.
import { type Line, Problem, type Run } from "../../src/index.ts";
import { type Brief, type Built, build, carryOver } from "../shared/build.ts";
import type { Options } from "./options.ts";
import { flagNamedIn, goalOf } from "./prompts.ts";
import { type Ticket, tell } from "./ticket.ts";

const REVISE = "What should the agent change?";

/** What every part of an issue's run works from. */
export interface Job {
  ticket: Ticket;
  options: Options;
  /** The pre-push hook, if there is one. */
  checks: string[];
  /** The checks that were failing on the base already, and are not required. */
  failingBefore: string[];
}

/** The branch as it stands, or is about to. */
export interface Head {
  commit: string;
  /** What is known of this very commit. Undefined if someone else made it. */
  built: Built | undefined;
  flag: string | undefined;
  /** Someone else has pushed to the branch. */
  isShared: boolean;
}

function briefOf(run: Run, { ticket, checks }: Job): Brief {
  return {
    goal: goalOf(ticket, run.repo.featureFlags !== undefined),
    criteria: [`Issue #${ticket.number} is resolved as it asks.`],
    background: ticket.talk,
    message: ticket.title,
    checks,
    ...(ticket.isCritical && { model: "large", routed: false }),
  };
}

/** More work on a head. The whole of the change is then judged afresh. */
function briefOn(run: Run, job: Job, { commit, built }: Head): Brief {
  return { ...briefOf(run, job), from: { commit }, revises: built?.claims ?? [] };
}

export function firstBuild(run: Run, job: Job): Promise<Built> {
  return build(run.scope("build"), { ...briefOf(run, job), questions: "return", retryLarge: true });
}

export async function headOf(run: Run, { ticket }: Job, built: Built, before?: Head): Promise<Head> {
  const { status, change, said, blocks, details, summary } = built;
  if (status === "unchanged" && before) return before;
  if (change && (status === "built" || status === "refused"))
    return {
      commit: change.commit,
      built,
      flag: flagNamedIn(said) ?? before?.flag,
      isShared: before?.isShared ?? false,
    };
  await tell(run, ticket, summary, { blocks, details });
  throw giveUp(ticket, summary);
}

/** For a report. */
export function handoffOf({ built }: Head): Pick<Built, "blocks" | "details"> {
  return { blocks: built?.blocks ?? [], details: built?.details ?? [] };
}

/** For a proposal. */
export function termsOf({ built, isShared }: Head): { risk: Line[]; needsPerson: string | undefined; revise: string } {
  const risk = [...(isShared ? ["Someone else pushed to the branch."] : []), ...(built?.risks ?? [])];
  return { risk, needsPerson: built?.needsPerson, revise: REVISE };
}

export function giveUp({ number }: Ticket, why: string): Problem {
  return new Problem(
    `#${number} was given up: ${why.replace(/\.$/, "")}.`,
    "`sereno show` has what was tried. Finish it by hand, or take the label off and put it on again for a new run.",
  );
}

export async function amend(
  run: Run,
  job: Job,
  head: Head,
  note: string,
  message = "Revise as asked",
): Promise<{ head: Head; said: string }> {
  const built = await build(run.scope("build"), { ...briefOn(run, job, head), note, message });
  return { head: await headOf(run, job, built, head), said: built.said };
}

/** Merges the base in. An agent is called only for a conflict, or if the two together do not pass as the work did alone. */
export async function catchUp(run: Run, job: Job, head: Head): Promise<Head> {
  const { base } = run.start;
  const tip = await run.fetch("base", base);
  if (!tip) throw giveUp(job.ticket, `the branch ${base} is gone`);
  const brief = { ...briefOn(run, job, head), merge: tip, message: `Merge ${base}` };
  const merged = await run.change("merge", brief.message, () => {}, { from: brief.from, merge: tip });
  if (!merged) return head;
  const carried = head.built && (await carryOver(run.scope("merged"), brief, head.built, merged));
  return headOf(run, job, carried ?? (await build(run.scope("resolve"), brief)), head);
}

/** Takes up someone else's push. What was verified and reviewed was the commit before. */
export async function follow(run: Run, branch: string, head: Head): Promise<Head> {
  const { commit } = (await run.fetch("branch", branch)) ?? head;
  // They may have merged the base in, which is no part of the work.
  await run.fetch("base", run.start.base);
  return commit === head.commit ? head : { ...head, commit, built: undefined, isShared: true };
}
