import { type Block, postComment, type Remark, type Run, shortCommit, z } from "../../src/index.ts";
import { numbered, replierPrompt } from "./prompts.ts";
import { keepBooks, paragraphs, type Ticket } from "./ticket.ts";

interface Repair {
  from: { commit: string };
  to: { commit: string };
  said: string;
}

/** Answers each remark where it was made. Whether anything was pushed is said from the records, not by the agent. */
export async function reply(
  run: Run,
  ticket: Ticket,
  pull: number,
  { remarks, earlier }: { remarks: Remark[]; earlier: Remark[] },
  { from, to, said }: Repair,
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
