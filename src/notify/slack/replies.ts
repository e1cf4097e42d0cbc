import { timestamp } from "../../base/time.ts";
import type { Config } from "../../config/config.ts";
import type { Message } from "../../store/records/notice.ts";
import { type Decision, isQuestion, type Proposal } from "../../store/records/proposal.ts";
import { repliesTo, type SeenMessage, sentAt } from "./messages.ts";

type Said = Pick<Decision, "verdict" | "note">;

/** Threads read within one pass. A summary's thread serves many proposals. */
export type ThreadCache = Map<string, Promise<SeenMessage[]>>;

/** The replies that say something about a proposal, oldest first. Who may decide is judged elsewhere. */
export async function decisionsIn(
  config: Config,
  proposal: Proposal,
  where: { message: Message; subject: string | undefined; notBefore: string | undefined },
  threads: ThreadCache,
): Promise<Decision[]> {
  const { channel, ts, thread = ts } = where.message;
  const reading = threads.get(`${channel}/${thread}`) ?? repliesTo(config, { channel, ts: thread });
  threads.set(`${channel}/${thread}`, reading);
  return (await reading).flatMap((reply): Decision[] => {
    const at = timestamp(sentAt(reply.ts));
    // An edit keeps the old timestamp, so it could put a later yes before the deadline.
    const isFirstHand = !reply.bot_id && !reply.edited && [undefined, "thread_broadcast"].includes(reply.subtype);
    const isAboutThis = Number(reply.ts) > Number(ts) && at >= (where.notBefore ?? "");
    const said = isFirstHand && isAboutThis && readReply(reply.text, isQuestion(proposal), where.subject);
    return said && reply.user ? [{ ...said, by: reply.user, via: "reply", at, digest: proposal.digest }] : [];
  });
}

/** A yes is the one word and no more, so that "approve if…" and "don't approve" are not one. */
export function readReply(raw: string, isAnswer: boolean, subject?: string): Said | undefined {
  const text = raw.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&").trim();
  if (isAnswer && !subject) return text ? { verdict: "answer", note: text } : undefined;
  const named = subject ? `\\s+${subject.replaceAll(".", "\\.")}` : "";
  const bare = text.replace(/^([`*_])(.*)\1$/, "$2");
  if (new RegExp(`^approve${named}[.!]?$`, "i").test(bare)) return { verdict: "approve" };
  if (new RegExp(`^reject${named}[.!]?$`, "i").test(bare)) return { verdict: "reject" };
  const [, verb, note] =
    new RegExp(`^(reject(?=${named}[:,])|revise|answer)${named}[:,]?\\s+(.+)$`, "is").exec(bare) ?? [];
  const verdict = (["reject", "revise", "answer"] as const).find((known) => known === verb?.toLowerCase());
  return verdict && { verdict, note };
}
