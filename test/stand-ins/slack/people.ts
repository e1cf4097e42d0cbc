// What people do in Slack: click, fill in a dialog, reply.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, json, type Reply } from "../faults.ts";
import { findButtons, labelOf } from "./blocks.ts";
import { contentOf } from "./methods.ts";
import { type Ack, PATIENCE_MS } from "./sockets.ts";
import { BOT, type Message, TEAM, type Workspace } from "./workspace.ts";

type Deliver = (payload: object, acceptsResponse?: boolean) => Promise<Ack>;
interface ReplyOptions {
  ts?: string | Date;
  edited?: boolean;
  bot?: boolean;
}

export function createPeople(slack: Workspace, origin: string, deliver: Deliver) {
  const responseUrls = new Map<string, { message: Message; user: string; uses: number; until: number }>();
  const from = (user: string, team = TEAM) => ({
    team: { id: team },
    user: { id: user, username: user.toLowerCase(), name: user.toLowerCase(), team_id: team },
  });

  /** Uses the buttons of the object given, so a `structuredClone` made earlier is a stale screen. */
  async function click(message: Message, label: string, user: string, { team = TEAM } = {}): Promise<Ack> {
    const buttons = findButtons(message);
    const button = buttons.find((one) => labelOf(one) === label);
    if (!button) throw new Error(`No "${label}" button. The message has: ${buttons.map(labelOf).join(", ") || "none"}`);
    const id = randomUUID();
    slack.triggers.set(id, user);
    responseUrls.set(`/response/${id}`, { message, user, uses: 0, until: slack.now() + 30 * 60_000 });
    return deliver({
      type: "block_actions",
      ...from(user, team),
      channel: { id: message.channel },
      container: { type: "message", message_ts: message.ts, channel_id: message.channel, is_ephemeral: false },
      message,
      trigger_id: id,
      response_url: `${origin}/response/${id}`,
      actions: [{ ...button, action_ts: slack.nextTs() }],
    });
  }

  /** Waits for the user's dialog to open, and types `text` into its text inputs. */
  async function submit(user: string, text: string): Promise<Ack> {
    for (let waited = 0; !slack.modals.has(user) && waited < PATIENCE_MS; waited += 20) await sleep(20);
    const view = slack.modals.get(user);
    if (!view) throw new Error(`No dialog was opened for ${user}.`);
    const inputs = view.blocks.filter((block) => block.element?.type === "plain_text_input");
    const typed = { type: "plain_text_input", value: text || null };
    const values = Object.fromEntries(
      inputs.map((block) => [block.block_id ?? randomUUID(), { [block.element?.action_id ?? randomUUID()]: typed }]),
    );
    const ack = await deliver({ type: "view_submission", ...from(user), view: { ...view, state: { values } } }, true);
    if (ack.acked && ack.payload?.response_action !== "errors") slack.modals.delete(user);
    return ack;
  }

  function reply(message: Message, user: string, text: string, { ts, edited, bot }: ReplyOptions = {}): Message {
    return slack.add({
      channel: message.channel,
      thread_ts: message.thread_ts ?? message.ts,
      ts: ts instanceof Date ? slack.nextTs(ts.getTime()) : ts,
      user,
      text,
      ...(edited && { edited: { user, ts: slack.nextTs() } }),
      ...(bot && { bot_id: "B0OTHERBOT" }),
    });
  }

  /** A post to a click's `response_url`. Unless told otherwise, it replaces the message for everyone. */
  function respond({ path, args }: Call): Reply {
    const target = responseUrls.get(path);
    if (!target || slack.now() > target.until) return json({ ok: false, error: "expired_url" }, 404);
    if (++target.uses > 5) return json({ ok: false, error: "used_url" }, 404);
    const { channel, ts } = target.message;
    const content = contentOf(args);
    if (String(args.replace_original) !== "false") Object.assign(slack.find(channel, ts) ?? {}, content);
    else if (args.response_type === "in_channel") slack.add({ ...BOT, ...content, channel });
    else slack.ephemerals.push({ ...content, channel, user: target.user });
    return json({ ok: true });
  }
  return { click, submit, reply, respond };
}
