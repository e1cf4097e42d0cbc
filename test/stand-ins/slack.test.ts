import { App, LogLevel, SocketModeReceiver } from "@slack/bolt";
import { WebClient } from "@slack/web-api";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type SlackStandIn, startSlack } from "./slack.ts";

const plain = (text) => ({ type: "plain_text", text });
const section = (text) => ({ type: "section", text: plain(text) });
const blocks = [
  section("Two updates"),
  { type: "actions", elements: [{ type: "button", text: plain("Revise"), action_id: "revise", value: "run-1" }] },
];
let slack: SlackStandIn;
let web: WebClient;
const options = () => ({ slackApiUrl: slack.url, retryConfig: { retries: 0 }, logLevel: LogLevel.ERROR });
const post = (fields = {}) => web.chat.postMessage({ channel: slack.channel, text: "hello", ...fields });

beforeEach(async () => {
  slack = await startSlack();
  web = new WebClient(slack.botToken, options());
});
afterEach(() => slack.close());

test("Bolt gets a click, answers privately, opens a dialog and survives a refresh", async () => {
  const receiver = new SocketModeReceiver({ appToken: slack.appToken, installerOptions: { clientOptions: options() } });
  const app = new App({ token: slack.botToken, receiver, clientOptions: options() });
  const notes = [];
  let trigger_id = "";
  const input = {
    type: "input",
    block_id: "b",
    label: plain("Note"),
    element: { type: "plain_text_input", action_id: "a" },
  };
  const view = { type: "modal", callback_id: "note", title: plain("Revise"), submit: plain("Send"), blocks: [input] };
  app.action("revise", async ({ ack, body, respond, client }) => {
    await ack();
    trigger_id = body.trigger_id;
    await respond({ text: body.actions[0].value, response_type: "ephemeral", replace_original: false });
    await client.views.open({ trigger_id, view });
  });
  app.view("note", async ({ ack, view }) => {
    notes.push(view.state.values.b.a.value);
    await ack();
  });
  const { channel, ts } = await post({ blocks });
  const [message] = slack.messages;
  expect([slack.textOf(message), slack.buttonsOf(message)]).toEqual(["Two updates", ["Revise"]]);
  expect(await slack.click(message, "Revise", "UAPPROVER")).toMatchObject({ acked: false });

  await app.start();
  slack.refresh();
  await expect
    .poll(() => [slack.requestsTo("apps.connections.open").length, slack.connections], { timeout: 10_000 })
    .toEqual([2, 1]);
  const stale = structuredClone(message);
  await web.chat.update({ channel, ts, text: "Decided" });
  expect(slack.buttonsOf(message)).toEqual([]);
  await expect
    .poll(async () => (await slack.click(stale, "Revise", "UAPPROVER")).acked, { timeout: 30_000 })
    .toBe(true);
  await slack.submit("UAPPROVER", "without lodash");
  expect(notes).toEqual(["without lodash"]);
  expect(slack.ephemerals).toMatchObject([{ user: "UAPPROVER", text: "run-1" }]);
  await expect(web.views.open({ trigger_id, view })).rejects.toThrow("exchanged_trigger_id");
  await app.stop();
});

test("history and threads are paged, and give metadata only when asked", async () => {
  const metadata = { event_type: "notice", event_payload: { key: "k" } };
  const { channel, ts } = await post({ channel: "UOWNER", metadata });
  await expect(web.conversations.history({ channel: "UOWNER" })).rejects.toThrow("channel_not_found");
  expect((await web.conversations.open({ users: "UOWNER" })).channel.id).toBe(channel);
  const history = async (fields) => (await web.conversations.history({ channel, ...fields })).messages;
  expect((await history({}))[0].metadata).toEqual({ event_type: "notice" });
  expect((await history({ include_all_metadata: true }))[0].metadata).toEqual(metadata);
  expect(await history({ oldest: ts })).toEqual([]);

  await post({ channel, thread_ts: ts, text: "diff" });
  slack.clockOffset = 3_600_000;
  expect(slack.reply(slack.messages[0], "UOWNER", "approve").ts - ts).toBeGreaterThan(3599);
  const pages = [];
  for await (const page of web.paginate("conversations.replies", { channel, ts, limit: 2 })) {
    pages.push(page.messages.map((message) => message.text));
  }
  expect(pages).toEqual([["hello", "diff"], ["approve"]]);
});

test("refuses what Slack refuses", async () => {
  const { channel, ts } = await post({ blocks: [section("x".repeat(3000))] });
  await expect(post({ blocks: [section("x".repeat(3001))] })).rejects.toThrow("invalid_blocks");
  await expect(post({ blocks: Array(51).fill(section("x")) })).rejects.toThrow("invalid_blocks");
  await expect(web.chat.update({ channel, ts, text: "x".repeat(4001) })).rejects.toThrow("msg_too_long");
  await expect(post({ channel: "CUNKNOWN" })).rejects.toThrow("channel_not_found");
  slack.setChannel(channel, { archived: true });
  await expect(post()).rejects.toThrow("is_archived");
  await expect(new WebClient("xoxb-wrong", options()).auth.test()).rejects.toThrow("invalid_auth");
  expect((await web.auth.test()).response_metadata.scopes).toContain("chat:write");
  slack.faults.add({ on: "auth.test", times: 1, fault: { error: "fatal_error" } });
  await expect(web.auth.test()).rejects.toThrow("fatal_error");
  slack.revoke();
  await expect(web.auth.test()).rejects.toThrow("token_revoked");
  expect(slack.messages).toHaveLength(1);
});
