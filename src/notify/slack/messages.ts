import * as z from "zod";
import { HOUR } from "../../base/time.ts";
import type { Config } from "../../config/config.ts";
import type { Message } from "../../store/records/notice.ts";
import type { SlackMessage } from "../../views/slack.ts";
import { call, callOnce } from "./client.ts";

const seen = z.object({
  ts: z.string().regex(/^\d+(\.\d+)?$/),
  text: z.string().default(""),
  user: z.string().optional(),
  bot_id: z.string().optional(),
  subtype: z.string().optional(),
  edited: z.unknown().optional(),
  metadata: z.object({ event_payload: z.object({ key: z.unknown().optional() }).optional() }).optional(),
});
const page = z.object({
  messages: z.array(seen),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

export type SeenMessage = z.infer<typeof seen>;

/** A message that is, or is to be, posted exactly once. */
export interface Posting {
  key: string;
  /** A channel, or a member for a direct message. */
  to: string;
  thread?: string | undefined;
  /** Set once a try has been made, whose outcome may be unknown. */
  firstTriedAt: string | undefined;
}

export async function postOnce(config: Config, posting: Posting, content: SlackMessage): Promise<Message> {
  const found = await findPosted(config, posting);
  if (found) return found;
  const { key, to, thread } = posting;
  const metadata = { event_type: "sereno_notice", event_payload: { key } };
  const args = { channel: to, thread_ts: thread, ...content, metadata, unfurl_links: false, unfurl_media: false };
  return {
    ...(await callOnce(config, "chat.postMessage", args, z.object({ channel: z.string(), ts: z.string() }))),
    thread,
  };
}

export async function findPosted(
  config: Config,
  { key, to, thread, firstTriedAt }: Posting,
): Promise<Message | undefined> {
  if (!firstTriedAt) return undefined;
  const channel = /^[UW]/.test(to) ? await directChannel(config, to) : to;
  // The first page is read whatever the clock says; later pages only as far back as the first try.
  const reachedBack = ({ ts }: SeenMessage): boolean => !thread && sentAt(ts) < Date.parse(firstTriedAt) - HOUR;
  const [method, args] = thread
    ? ["conversations.replies", { channel, ts: thread }]
    : ["conversations.history", { channel }];
  for await (const messages of pages(config, method, args)) {
    const found = messages.find(({ metadata }) => metadata?.event_payload?.key === key);
    if (found) return { channel, ts: found.ts, thread };
    if (messages.some(reachedBack)) break;
  }
  return undefined;
}

export async function updateMessage(config: Config, { channel, ts }: Message, content: SlackMessage): Promise<void> {
  await call(config, "chat.update", { channel, ts, ...content }, z.object({}));
}

/** Oldest first, without the message itself and what came before it. */
export async function repliesTo(config: Config, { channel, ts, thread }: Message): Promise<SeenMessage[]> {
  const replies: SeenMessage[] = [];
  for await (const messages of pages(config, "conversations.replies", { channel, ts: thread ?? ts }))
    replies.push(...messages);
  return replies.filter((reply) => Number(reply.ts) > Number(ts)).sort((a, b) => Number(a.ts) - Number(b.ts));
}

export function sentAt(ts: string): number {
  return Math.floor(Number(ts) * 1000);
}

async function* pages(config: Config, method: string, args: Record<string, unknown>): AsyncGenerator<SeenMessage[]> {
  let cursor: string | undefined;
  do {
    const found = await call(config, method, { ...args, cursor, limit: 200, include_all_metadata: true }, page);
    yield found.messages;
    cursor = found.response_metadata?.next_cursor;
  } while (cursor);
}

async function directChannel(config: Config, member: string): Promise<string> {
  const opened = await call(
    config,
    "conversations.open",
    { users: member },
    z.object({ channel: z.object({ id: z.string() }) }),
  );
  return opened.channel.id;
}
