// What the stand-in's one Slack workspace holds.
import type { Part, Shown } from "./blocks.ts";

export const TEAM = "T0STANDIN";
export const BOT = { user: "U0SERENOBOT", bot_id: "B0SERENOBOT" };
export const CHANNEL = "C012AB3CD";

export interface Message extends Shown {
  type: "message";
  channel: string;
  ts: string;
  user: string;
  bot_id?: string;
  thread_ts?: string;
  edited?: { user: string; ts: string };
  metadata?: { event_type: string; event_payload: Record<string, unknown> };
}
export interface Ephemeral extends Shown {
  channel: string;
  user: string;
}
export interface Channel {
  archived?: boolean;
  private?: boolean;
  /** False: the bot was never invited. */
  member?: boolean;
}
export interface View {
  id: string;
  blocks: Part[];
  callback_id?: string;
  private_metadata?: string;
}

/** Becomes `{ok: false, error}`. */
export class Refusal extends Error {
  details: object;
  constructor(code: string, details: object = {}) {
    super(code);
    this.details = details;
  }
}

export class Workspace {
  all: Message[] = [];
  ephemerals: Ephemeral[] = [];
  channels = new Map<string, Channel>([[CHANNEL, {}]]);
  emails = new Map<string, string>();
  /** A trigger id's user, until it is exchanged. */
  triggers = new Map<string, string | null>();
  modals = new Map<string, View>();
  clockOffset = 0;
  scopes: string[];
  private lastMicros = 0;

  constructor(scopes: string[]) {
    this.scopes = scopes;
  }

  now(): number {
    return Date.now() + this.clockOffset;
  }

  nextTs(at = this.now()): string {
    const isSameInstant = Math.floor(this.lastMicros / 1000) === at;
    this.lastMicros = isSameInstant ? this.lastMicros + 1 : at * 1000;
    return String(this.lastMicros).replace(/\d{6}$/, ".$&");
  }

  add(fields: Omit<Message, "type" | "ts"> & { ts?: string }): Message {
    const message: Message = { ...fields, type: "message", ts: fields.ts ?? this.nextTs() };
    this.all.push(message);
    return message;
  }

  find(channel: string, ts: unknown): Message | undefined {
    return this.all.find((message) => message.channel === channel && message.ts === ts);
  }

  thread({ channel, ts }: Pick<Message, "channel" | "ts">): Message[] {
    const replies = this.all.filter((message) => message.channel === channel && message.thread_ts === ts);
    return replies.sort((a, b) => Number(a.ts) - Number(b.ts));
  }

  openDirect(user: string): string {
    const id = `D${user.slice(1)}`;
    if (!this.channels.has(id)) this.channels.set(id, {});
    return id;
  }

  requireScope(needed: string): void {
    if (!this.scopes.includes(needed)) throw new Refusal("missing_scope", { needed, provided: this.scopes.join() });
  }

  channel(id: string): Channel {
    const channel = this.channels.get(id);
    if (!channel || (channel.private && channel.member === false)) throw new Refusal("channel_not_found");
    return channel;
  }
}
