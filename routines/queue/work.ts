// The agents' work on one issue: the first build, and each change after it.
import { type Line, Problem, type Run } from "../../src/index.ts";
import { type Brief, type Built, build } from "../shared/build.ts";
import { gateCommands } from "../shared/gates.ts";
import type { Options } from "./options.ts";
import { flagNamedIn, goalOf } from "./prompts.ts";
import { type Ticket, tell } from "./ticket.ts";

/** What every part of an issue's run works from. */
export interface Job {
  ticket: Ticket;
  options: Options;
  /** The pre-push hook, if there is one. */
  checks: string[];
}

/** The branch as it stands, or is about to. */
export interface Head {
  commit: string;
  risks: Line[];
  flag: string | undefined;
  /** The handoff of the build that made it. */
  shown: Pick<Built, "blocks" | "details">;
}

const LARGE = { model: "large", routed: false };

function briefOf(run: Run, { ticket, checks }: Job): Brief {
  return {
    goal: goalOf(ticket, run.repo.featureFlags !== undefined),
    criteria: [`Issue #${ticket.number} is resolved as it asks.`],
    background: ticket.talk,
    message: ticket.title,
    checks,
    ...(ticket.isCritical && LARGE),
  };
}

/** A cheaper model that ends with neither a change nor a question gets one more try, on the large one. */
export async function firstBuild(run: Run, job: Job): Promise<Built> {
  const brief: Brief = { ...briefOf(run, job), questions: "return" };
  const built = await build(run.scope("build"), brief);
  if (built.status !== "unchanged" || built.onLargeModel) return built;
  return build(run.scope("build-large"), { ...brief, ...LARGE, explore: false });
}

/** Its own reviewer's objection is a failure too, since a grant would merge the work unread. */
export async function headOf(run: Run, { ticket }: Job, built: Built, before?: Head): Promise<Head> {
  const { status, change, risks, said, blocks, details, summary } = built;
  if (status === "unchanged" && before) return before;
  if (status === "built" && change)
    return { commit: change.commit, risks, flag: flagNamedIn(said) ?? before?.flag, shown: { blocks, details } };
  await tell(run, ticket, summary, { blocks, details });
  throw giveUp(
    ticket,
    status === "refused" ? `the reviewer still objects: ${built.review?.findings.join(" ")}` : summary,
  );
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
  message: string,
): Promise<{ head: Head; said: string }> {
  const built = await build(run.scope("build"), { ...briefOf(run, job), from: head, note, message });
  return { head: await headOf(run, job, built, head), said: built.said };
}

/** Merges the base in. An agent is called only for a conflict, or if the two together fail the checks. */
export async function catchUp(run: Run, job: Job, head: Head): Promise<Head> {
  const { base } = run.start;
  const tip = await run.fetch("base", base);
  if (!tip) throw giveUp(job.ticket, `the branch ${base} is gone`);
  const [message, origin] = [`Merge ${base}`, { from: { commit: head.commit }, merge: tip }];
  const merged = await run.change("merge", message, () => {}, origin);
  if (!merged) return head;
  if (merged.conflicts.length === 0) {
    const { passed } = await run.check("merged", merged, [...(await gateCommands(run)), ...job.checks]);
    if (passed) return { ...head, commit: merged.commit };
  }
  return headOf(run, job, await build(run.scope("resolve"), { ...briefOf(run, job), ...origin, message }), head);
}
