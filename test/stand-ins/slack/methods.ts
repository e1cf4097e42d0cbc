// The Web API methods that take the bot token.
import type * as z from "zod";
import { messageBlocks, modal, type Part, type Shown } from "./blocks.ts";
import { BOT, type Message, Refusal, TEAM, type View, type Workspace } from "./workspace.ts";

type Args = Record<string, unknown>;
const SITE = "https://stand-in.example.invalid/";
const isUser = (id: unknown): boolean => /^[UW][A-Z0-9_]+$/.test(String(id));
const isOn = (flag: unknown): boolean => ["true", "1"].includes(String(flag));

export const methods: Record<string, (slack: Workspace, args: Args) => object> = {
  "auth.test": () => ({
    url: SITE,
    team: "Stand-in",
    user: "sereno",
    team_id: TEAM,
    user_id: BOT.user,
    bot_id: BOT.bot_id,
  }),

  "chat.postMessage"(slack, args) {
    const channel = writable(slack, isUser(args.channel) ? slack.openDirect(String(args.channel)) : args.channel);
    const parent = args.thread_ts ? slack.find(channel, args.thread_ts) : undefined;
    if (args.thread_ts && !parent) throw new Refusal("thread_not_found");
    const thread_ts = parent?.thread_ts ?? parent?.ts;
    const message = slack.add({ ...BOT, ...contentOf(args), channel, thread_ts, metadata: metadataOf(args) });
    return { channel, ts: message.ts, message };
  },

  "chat.update"(slack, args) {
    const message = slack.find(writable(slack, args.channel), args.ts);
    if (!message) throw new Refusal("message_not_found");
    if (message.bot_id !== BOT.bot_id) throw new Refusal("cant_update_message");
    if (String(args.text ?? "").length > 4000) throw new Refusal("msg_too_long");
    const metadata = metadataOf(args) ?? message.metadata;
    Object.assign(message, contentOf(args), { metadata, edited: { user: BOT.user, ts: slack.nextTs() } });
    return { channel: message.channel, ts: message.ts, text: message.text, message };
  },

  "chat.postEphemeral"(slack, args) {
    const channel = writable(slack, args.channel);
    if (!isUser(args.user)) throw new Refusal("user_not_found");
    slack.ephemerals.push({ ...contentOf(args), channel, user: String(args.user) });
    return { message_ts: slack.nextTs() };
  },

  "chat.getPermalink"(slack, { channel, message_ts }) {
    slack.channel(String(channel));
    const message = slack.find(String(channel), message_ts);
    if (!message) throw new Refusal("message_not_found");
    return { channel, permalink: `${SITE}archives/${channel}/p${message.ts.replace(".", "")}` };
  },

  "conversations.open"(slack, { users }) {
    slack.requireScope("im:write");
    if (!isUser(users)) throw new Refusal("user_not_found");
    return { channel: { id: slack.openDirect(String(users)) } };
  },

  "conversations.info"(slack, args) {
    const id = String(args.channel);
    const { archived = false, private: is_private = false, member = true } = slack.channel(id);
    slack.requireScope(`${familyOf(slack, id)}:read`);
    const is_im = id.startsWith("D");
    return { channel: { id, name: id.toLowerCase(), is_im, is_private, is_archived: archived, is_member: member } };
  },

  "conversations.history"(slack, args) {
    const channel = readable(slack, args.channel);
    const found = slack.all.filter((one) => one.channel === channel && !one.thread_ts && isInRange(one, args));
    found.sort((a, b) => Number(b.ts) - Number(a.ts));
    return page(slack, found, args);
  },

  "conversations.replies"(slack, args) {
    const parent = slack.find(readable(slack, args.channel), args.ts);
    if (!parent) throw new Refusal("thread_not_found");
    // The parent comes first whatever the range.
    return page(slack, [parent, ...slack.thread(parent).filter((one) => isInRange(one, args))], args);
  },

  "users.lookupByEmail"(slack, { email }) {
    slack.requireScope("users:read.email");
    const id = slack.emails.get(String(email));
    if (!id) throw new Refusal("users_not_found");
    return { user: { id, team_id: TEAM, name: String(email).split("@")[0], profile: { email } } };
  },

  "views.open"(slack, args) {
    const user = slack.triggers.get(String(args.trigger_id));
    if (!user) throw new Refusal(user === null ? "exchanged_trigger_id" : "invalid_trigger_id");
    const view = { ...checked<View>(modal, args.view, "invalid_arguments"), id: `V${slack.triggers.size}` };
    slack.triggers.set(String(args.trigger_id), null);
    slack.modals.set(user, view);
    return { view };
  },
};

export function contentOf(args: Args): Shown {
  const blocks = args.blocks ? checked<Part[]>(messageBlocks, args.blocks, "invalid_blocks") : undefined;
  if (!args.text && !blocks?.length) throw new Refusal("no_text");
  const markdown = blocks?.flatMap((block) => (block.type === "markdown" ? [block.text] : [])) ?? [];
  if (markdown.join("").length > 12_000) throw new Refusal("msg_blocks_too_long");
  return { text: String(args.text ?? "").slice(0, 40_000), blocks };
}

function decode(value: unknown, code: string): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    throw new Refusal(code);
  }
}

function checked<T>(schema: z.ZodType, value: unknown, code: string): T {
  const { data, error } = schema.safeParse(decode(value, code));
  const messages = error?.issues.map((issue) => `[ERROR] ${issue.message} [json-pointer:/${issue.path.join("/")}]`);
  if (messages) throw new Refusal(code, { response_metadata: { messages } });
  return data as T;
}

/** Slack posts the message and silently drops metadata that it does not like. */
function metadataOf(args: Args): Message["metadata"] {
  const metadata = decode(args.metadata, "invalid_metadata_format") as Message["metadata"];
  return /^\w+$/.test(metadata?.event_type ?? "") && metadata?.event_payload ? metadata : undefined;
}

function familyOf(slack: Workspace, id: string): string {
  if (slack.channel(id).private) return "groups";
  return id.startsWith("D") ? "im" : "channels";
}

function joined(slack: Workspace, id: unknown, scope: string): string {
  slack.requireScope(scope);
  if (slack.channel(String(id)).member === false) throw new Refusal("not_in_channel");
  return String(id);
}

const readable = (slack: Workspace, id: unknown): string => joined(slack, id, `${familyOf(slack, String(id))}:history`);

function writable(slack: Workspace, id: unknown): string {
  if (slack.channel(String(id)).archived) throw new Refusal("is_archived");
  return joined(slack, id, "chat:write");
}

function isInRange({ ts }: Message, { oldest, latest, inclusive }: Args): boolean {
  const [at, from, to] = [Number(ts), Number(oldest || 0), Number(latest || Infinity)];
  if (Number.isNaN(from)) throw new Refusal("invalid_ts_oldest");
  return isOn(inclusive) ? at >= from && at <= to : at > from && at < to;
}

function page(slack: Workspace, found: Message[], args: Args): object {
  const start = Number(args.cursor || 0);
  const end = start + Math.min(Number(args.limit || 100), 999);
  const messages = found.slice(start, end).map((message) => {
    const { channel: _, metadata, ...fields } = message;
    const reply_count = slack.thread(message).length;
    return {
      ...fields,
      ...(reply_count > 0 && { thread_ts: message.ts, reply_count }),
      metadata: metadata && (isOn(args.include_all_metadata) ? metadata : { event_type: metadata.event_type }),
    };
  });
  const has_more = end < found.length;
  return { messages, has_more, ...(has_more && { response_metadata: { next_cursor: String(end) } }) };
}
