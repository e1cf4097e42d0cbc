import { changeLabels, claimIssue, openPullRequest, Problem, postComment, type Run } from "../../src/index.ts";
import { checkGround } from "./ground.ts";
import type { Options } from "./options.ts";
import { REVISE, seeToMerge } from "./pull.ts";
import { keepBooks, paragraphs, readTicket, stopIfFailed, TAKEN, tell } from "./ticket.ts";
import { amend, catchUp, firstBuild, giveUp, type Head, headOf, type Job } from "./work.ts";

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
  const job: Job = { ticket, options, checks: hook ? [hook] : [] };
  await checkGround(run, job.checks);
  const built = await firstBuild(run, job);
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
    await tell(run, ticket, "built and checked", head.shown);
    const outcome = await run.propose(round === 1 ? "pr" : `pr-${round}`, {
      effect: openPullRequest(head, { title: ticket.title, branch, closes: ticket.number }),
      risk: head.risks,
      revise: REVISE,
      through: true,
    });
    stopIfFailed(outcome);
    const { status, note = "", result } = outcome;
    if (status === "rejected") return tell(run, ticket, "rejected");
    if (result?.number) return seeToMerge(run, job, { number: result.number, branch }, head);
    const again = run.scope(`redo-${round}`);
    if (status === "revised") head = (await amend(again, job, head, note, "Revise as asked")).head;
    else if (++stale > options.rounds) throw giveUp(ticket, note);
    else head = await catchUp(again, job, head);
  }
}
