import { changeLabels, claimIssue, openPullRequest, Problem, postComment, type Run } from "../../src/index.ts";
import { checkGround } from "./ground.ts";
import type { Options } from "./options.ts";
import { seeToMerge } from "./pull.ts";
import { isCalledOff, keepBooks, paragraphs, readTicket, stopIfFailed, TAKEN, tell } from "./ticket.ts";
import { amend, catchUp, firstBuild, giveUp, type Head, handoffOf, headOf, type Job, termsOf } from "./work.ts";

export async function execute(run: Run, options: Options): Promise<void> {
  const { take, labels } = options;
  if (!take) throw new Problem("This run names no issue.", "Start it with `sereno queue`.");
  const ticket = await run.step("issue", () => readTicket(run, options, take));
  if (typeof ticket === "string") return tell(run, { number: take.issue, title: "was left alone" }, ticket);
  const { number, authority } = ticket;

  const claim = await keepBooks(run, "claim", ticket, claimIssue(number));
  if (claim.status !== "applied") return tell(run, ticket, `left alone. ${claim.note}`);
  const taken = [
    `${TAKEN} at `,
    { time: run.now.toISOString() },
    `, on the authority of ${authority}. Run `,
    { code: run.id },
    ".",
  ];
  await Promise.all([
    keepBooks(run, "taken", ticket, postComment(number, [{ type: "text", text: taken }])),
    ticket.hadQuestion && keepBooks(run, "answered", ticket, changeLabels(number, { remove: [labels.needsInfo] })),
  ]);

  const hook = await run.step("hook", () => run.prePushHook());
  const checks = hook ? [hook] : [];
  const job: Job = { ticket, options, checks, failingBefore: await checkGround(run, checks) };
  const built = await firstBuild(run, job);
  if (await isCalledOff(run, ticket)) return;
  if (built.question) return askOnIssue(run, job, built.question);
  if (built.status === "unchanged")
    return askOnIssue(run, job, `The agent found nothing to change. What is still missing?\n${built.said}`);
  await propose(run, job, await headOf(run, job, built));
}

async function askOnIssue(run: Run, { ticket, options: { labels } }: Job, question: string): Promise<void> {
  const how = [
    "No code was written. Once a collaborator has answered here, label it ",
    { code: labels.ready },
    " again.",
  ];
  await keepBooks(
    run,
    "question",
    ticket,
    postComment(ticket.number, [...paragraphs(question), { type: "text", text: how }]),
  );
  await keepBooks(
    run,
    "needs-info",
    ticket,
    changeLabels(ticket.number, { add: [labels.needsInfo], remove: [labels.ready] }),
  );
  await tell(run, ticket, "a question is on the issue", { blocks: paragraphs(question), notify: true });
}

async function propose(run: Run, job: Job, first: Head): Promise<void> {
  const { ticket, options } = job;
  const branch = `sereno/${run.id}`;
  for (let [round, stale, head] = [1, 0, first]; ; round++) {
    const state = head.built?.needsPerson ? "built and checked, but the reviewer objects" : "built and checked";
    await tell(run, ticket, state, handoffOf(head));
    const outcome = await run.propose(round === 1 ? "pr" : `pr-${round}`, {
      effect: openPullRequest(head, { title: ticket.title, branch, closes: ticket.number, mandate: ticket.mandate }),
      ...termsOf(head),
      through: true,
    });
    stopIfFailed(outcome);
    const { status, note = "", result } = outcome;
    if (status === "rejected") return tell(run, ticket, "rejected");
    if (result?.number) return seeToMerge(run, job, { number: result.number, branch }, head);
    const again = run.scope(`redo-${round}`);
    if (await isCalledOff(again, ticket)) return;
    if (status === "revised") head = (await amend(again, job, head, note)).head;
    else if (++stale > options.rounds) throw giveUp(ticket, note);
    else head = await catchUp(again, job, head);
  }
}
