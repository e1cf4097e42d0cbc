// What review comments and failing checks get: a fix, and a reply.
import * as z from "zod";
import { type Block, postComment, type Run, shortCommit } from "../../src/index.ts";
import { gitHubOf } from "../shared/trust.ts";
import type { Repair } from "./news.ts";
import { numbered, repairNote, replierPrompt } from "./prompts.ts";
import { keepBooks, paragraphs, type Ticket } from "./ticket.ts";
import { amend, giveUp, type Head, type Job } from "./work.ts";

export async function repair(
  run: Run,
  job: Job,
  name: string,
  head: Head,
  { remarks, earlier, failing, blocking }: Repair,
): Promise<{ head: Head; said: string }> {
  const github = gitHubOf(run);
  const withLogs = await run.step("logs", () =>
    Promise.all(failing.map(async (check) => ({ ...check, log: check.job && (await github.jobLog(check.job)) }))),
  );
  const message = remarks.length > 0 ? "Answer the review" : "Repair CI";
  const amended = await amend(run, job, head, repairNote(numbered(remarks, earlier), withLogs), message);
  if (amended.head === head && remarks.length === 0 && blocking.length > 0)
    throw giveUp(job.ticket, `${blocking.join(", ")} fails on ${name}, and the agent changed nothing. ${amended.said}`);
  return amended;
}

/** Answers each remark where it was made. Whether anything was pushed is said from the records, not by the agent. */
export async function reply(
  run: Run,
  ticket: Ticket,
  pull: number,
  { remarks, earlier }: Repair,
  { from, to, said }: { from: Head; to: Head; said: string },
): Promise<void> {
  const isChanged = from.commit !== to.commit;
  const { answer } = await run.agent("replies", {
    role: "read-only",
    from: { commit: to.commit },
    prompt: replierPrompt(numbered(remarks, earlier), said, isChanged ? (await run.diff(from, to)).patch : ""),
    answer: z.object({ replies: z.array(z.string().trim().min(1)).length(remarks.length) }),
    work: "Write short replies to review comments, from a diff.",
    ...(ticket.isCritical && { model: "large", routed: false }),
  });
  const signed = `(sereno's agent. ${isChanged ? `This round pushed ${shortCommit(to.commit)}` : "This round changed nothing"}.)`;
  await Promise.all(
    remarks.map(({ thread, url, author }, index) => {
      const lead: Block[] = thread ? [] : [{ type: "text", text: [{ text: `In reply to ${author}`, url }, ":"] }];
      const body = [...lead, ...paragraphs(`${answer.replies[index]}\n${signed}`)];
      return keepBooks(run, `reply-${index + 1}`, ticket, postComment(pull, body, thread));
    }),
  );
}
