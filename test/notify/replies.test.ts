import { expect, test } from "vitest";
import { readReply } from "../../src/notify/slack/replies.ts";
import { APPROVER, DAY, HOUR, OUTSIDER, QUICK, world } from "../support/index.ts";

test.each([
  ["approve", undefined, { verdict: "approve" }],
  [" Approve. ", undefined, { verdict: "approve" }],
  ["`approve`", undefined, { verdict: "approve" }],
  ["REJECT", undefined, { verdict: "reject" }],
  ["reject: not &lt; Friday", undefined, { verdict: "reject", note: "not < Friday" }],
  ["revise without lodash", undefined, { verdict: "revise", note: "without lodash" }],
  ["approve web.app", "web.app", { verdict: "approve" }],
  ["revise web: without lodash", "web", { verdict: "revise", note: "without lodash" }],
  ...[
    "don't approve",
    "approve?",
    "approve if CI passes",
    "~approve~",
    "&gt; approve",
    "disapprove",
    "approve\nnot really",
    "reject this?",
  ].map((text) => [text, undefined, undefined]),
  ...["approve", "approve web-admin", "approve webxapp", "reject api"].map((text) => [text, "web.app", undefined]),
])("the reply %j about %s means %j", (text, subject, said) => {
  expect(readReply(text, false, subject)).toEqual(said);
});

test("an approver's reply answers a question", async () => {
  const w = await world({ repo: { routines: { asking: {} } }, slack: true });
  w.routine(
    "asking",
    `export default { name: "asking", version: 1, execute: async (run) => run.report({ summary: await run.ask("colour", "Which colour?") }) };`,
  );
  await w.sereno("tick");
  const [message] = w.slack.messages;
  w.slack.reply(message, OUTSIDER, "red");
  w.slack.reply(message, APPROVER, "teal &amp; grey");
  w.slack.reply(message, APPROVER, "or blue");
  await w.sereno("tick");
  expect(await w.json("show")).toMatchObject({
    report: { summary: "teal & grey" },
    proposals: [{ decision: { by: APPROVER, via: "reply" } }],
  });
});

test("a reply in time counts after the laptop has slept past the deadline and the next night, with tick alone", async () => {
  const w = await world({ repo: QUICK, slack: true, github: true });
  await w.sereno("tick");
  const [message] = w.slack.messages;
  const { id } = await w.json("show");
  expect(w.slack.textOf(message)).toContain("reply `approve` or `reject` in the thread");

  w.slack.reply(message, OUTSIDER, "approve");
  w.slack.reply(message, APPROVER, "don't approve");
  w.slack.reply(message, APPROVER, "approve", { edited: true });
  w.slack.reply(message, APPROVER, "approve", { bot: true });
  await w.sereno("tick");
  expect((await w.json("show")).proposals[0].status).toBe("pending");

  w.travel(HOUR);
  const reply = w.slack.reply(message, APPROVER, "approve");
  w.slack.reply(message, APPROVER, "reject");
  w.travel(DAY);
  const outage = w.slack.faults.add({ on: "*", fault: "down" });
  await w.sereno("tick");
  expect((await w.json("show", id)).proposals[0].status).toBe("pending");
  expect((await w.sereno("approve", id)).exitCode).toBe(1);

  outage();
  await w.sereno("tick");
  const at = new Date(Math.floor(Number(reply.ts) * 1000)).toISOString();
  expect((await w.json("show", id)).proposals).toMatchObject([
    { status: "applied", decision: { by: APPROVER, via: "reply", at } },
  ]);
  expect(w.remote.pulls).toHaveLength(1);
  expect(await w.json("show")).toMatchObject({ status: "done", proposals: [] });

  await w.remote.commit("main", { "other.txt": "day\n" });
  w.travel(DAY);
  await w.sereno("tick");
  expect((await w.json("show")).report.summary).toContain("PR #1 is still open");
  expect(w.slack.messages).toHaveLength(1);
});

test("a reply dated after the deadline does not count, in a direct message either", async () => {
  const w = await world({
    repo: { ...QUICK, routines: { command: { ...QUICK.routines.command, expiresIn: "1h" } } },
    slack: true,
  });
  w.configure({ config: { slack: { approvers: APPROVER, apiUrl: w.slack.url } } });
  await w.sereno("tick");
  const [message] = w.slack.messages;
  expect(message.channel).toMatch(/^D/);

  w.travel(HOUR + 1000);
  w.slack.reply(message, APPROVER, "approve");
  await w.sereno("tick");
  expect(await w.json("show")).toMatchObject({ status: "closed", proposals: [{ status: "expired" }] });
  expect(await w.branches()).toEqual([]);
});

test("a thread that may not be read is told of, and does not hold up expiry", async () => {
  const w = await world({
    repo: { ...QUICK, routines: { command: { ...QUICK.routines.command, expiresIn: "1h" } } },
    slack: true,
  });
  w.slack.faults.add({ on: "conversations.replies", fault: { error: "missing_scope" } });
  await w.sereno("tick");
  w.travel(HOUR);
  await w.sereno("tick");

  expect((await w.json("show")).proposals[0].status).toBe("expired");
  expect(w.slack.messages.map(w.slack.textOf).slice(1)).toEqual([
    expect.stringMatching(/threads cannot be read[\s\S]*missing_scope/),
  ]);
});
