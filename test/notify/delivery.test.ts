import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { APPROVER, DAY, HOUR, QUICK, world } from "../support/index.ts";

const NO_CHANGE = { routines: { command: { command: "true" } } };

async function withRepos(w, names, keys, config = {}) {
  const entries = await Promise.all(
    names.map(async (name) => [name, { source: await w.initRepo(join(w.root, name)), ...keys }]),
  );
  const repos = Object.fromEntries(entries);
  w.configure({ config: { repos, ...config } });
  return repos;
}

test.each(["a channel", "a direct message"])(
  "a post to %s whose answer is lost gives one report and one message",
  async (place) => {
    const w = await world({ repo: QUICK, slack: true });
    if (place !== "a channel") w.configure({ config: { slack: { approvers: [APPROVER], apiUrl: w.slack.url } } });
    w.slack.faults.add({ on: "chat.postMessage", times: 1, fault: "lost" });
    await w.sereno("tick");
    const before = await w.json("show");
    expect(before.notices).toMatchObject([{ kind: "proposal", status: "pending", attempts: 1 }]);

    w.travel(60_000);
    await w.sereno("tick");
    const after = await w.json("show");
    expect(after.notices[0]).toMatchObject({ status: "sent", attempts: 2 });
    expect([after.report, after.checks]).toEqual([before.report, before.checks]);
    expect(w.slack.messages).toHaveLength(1);
    expect(
      readdirSync(join(w.home, "state", "runs", after.id)).filter((name) => name.startsWith("report")),
    ).toHaveLength(1);
  },
);

test("a post that times out after Slack took it gives one report and one message", async () => {
  const w = await world({ repo: QUICK, slack: true });
  const release = w.slack.after(({ route }) => route === "chat.postMessage" && new Promise(() => {}));
  await w.sereno("tick");
  const before = await w.json("show");
  expect(before.notices).toMatchObject([
    { status: "pending", error: { message: expect.stringMatching(/timeout|abort/i) } },
  ]);

  release();
  const after = await w.json("resume", before.id);
  expect(after.notices[0].status).toBe("sent");
  expect(after.report).toEqual(before.report);
  expect(w.slack.messages).toHaveLength(1);
});

test("a post that Slack is still working on when the tick is killed gives one message", async () => {
  const w = await world({ repo: QUICK, slack: true });
  const killed = w.sereno("tick");
  const looked = new Promise((resolve) => w.slack.after(({ route }) => route === "conversations.history" && resolve()));
  const remove = w.slack.before(async ({ route }) => {
    if (route !== "chat.postMessage") return;
    remove();
    killed.kill("SIGKILL");
    await Promise.race([looked, sleep(2_000)]);
  });
  await killed;
  // So that none of the wait is used up, however slow the machine.
  w.travel(-60_000);
  await w.sereno("tick");

  expect((await w.json("show")).notices[0]).toMatchObject({ kind: "proposal", status: "sent" });
  expect(w.slack.requestsTo("chat.postMessage").filter(({ args }) => !args.thread_ts)).toHaveLength(1);
  expect(w.slack.messages).toHaveLength(1);
});

test("after the last attempt a different notice goes out, status leads with it, and resume delivers without redoing the run", async () => {
  const w = await world({ repo: QUICK, slack: true });
  w.configure({
    config: { retry: { attempts: 2 }, webhook: `${w.receiver.url}/hook`, heartbeat: `${w.receiver.url}/ping` },
  });
  const outage = w.slack.faults.add({ on: "*", fault: { status: 503 } });
  await w.sereno("tick");
  expect(w.desktop()).toEqual([]);
  w.travel(60_000);
  await w.sereno("tick");
  await w.sereno("tick");

  const failed = await w.json("show");
  expect(failed.notices).toMatchObject([
    { kind: "proposal", status: "failed", attempts: 2, error: { message: expect.stringContaining("503") } },
    { kind: "fallback", via: "desktop", status: "sent" },
    { kind: "fallback", via: "webhook", status: "sent" },
  ]);
  expect(w.desktop()).toEqual([expect.stringContaining(failed.id)]);
  expect(w.receiver.requests.map(({ path }) => path)).toEqual(["/ping", "/hook", "/ping/fail", "/ping/fail"]);
  expect((await w.sereno("status")).stdout).toMatch(/^Needs your attention\n {2}a notice did not reach Slack/);

  outage();
  const resumed = await w.json("resume", failed.id);
  expect([resumed.report, resumed.checks]).toEqual([failed.report, failed.checks]);
  expect(w.slack.messages).toHaveLength(1);
  expect((await w.json("status")).alerts).toEqual([]);
});

test("one cause across many repositories is one notice, and one resume sends them all", async () => {
  const w = await world({ slack: true });
  await withRepos(w, ["one", "two", "three"], QUICK, { webhook: w.receiver.url });
  const restore = w.slack.revoke();
  await w.sereno("tick");

  expect([w.desktop().length, w.receiver.requests.length]).toEqual([1, 1]);
  const { alerts } = await w.json("status");
  expect(alerts).toMatchObject([{ remedy: expect.stringContaining("secrets.env"), runs: { length: 3 } }]);

  restore();
  await w.sereno("resume");
  expect(w.slack.messages).toHaveLength(1);
  expect(w.slack.thread(w.slack.messages[0]).filter((reply) => w.slack.buttonsOf(reply).length > 0)).toHaveLength(3);
});

test("many repositories share one morning summary; a reply there must name its repository", async () => {
  const w = await world({ slack: true });
  const repos = await withRepos(w, ["one", "two", "three", "apart"], QUICK);
  w.slack.setChannel("C0APART", { private: true });
  w.configure({
    config: { repos: { ...repos, apart: { ...repos.apart, slack: { channel: "C0APART", approvers: ["U0OTHER"] } } } },
  });
  await w.sereno("tick");

  expect(w.slack.messages).toHaveLength(2);
  const [summary, apart] = [w.slack.channel, "C0APART"].map((id) =>
    w.slack.messages.find(({ channel }) => channel === id),
  );
  expect(w.slack.textOf(summary)).toContain("3 proposals wait");
  w.slack.reply(summary, APPROVER, "approve");
  w.slack.reply(summary, APPROVER, "approve two");
  w.slack.reply(apart, APPROVER, "approve");
  await w.sereno("tick");

  const statuses = Object.fromEntries((await w.json("runs")).map(({ repo, proposals }) => [repo, proposals[0].status]));
  expect(statuses).toEqual({ one: "pending", two: "applied", three: "pending", apart: "pending" });
  expect(w.slack.textOf(summary)).toContain("2 proposals wait");
});

test("an unanswered question is asked again in the same message, with a new deadline, until the commit differs", async () => {
  const w = await world({ repo: QUICK, slack: true });
  await w.sereno("tick");
  const [message] = w.slack.messages;
  const first = await w.json("show");
  const posts = () => w.slack.requestsTo("chat.postMessage").length;
  const before = posts();

  w.travel(23.5 * HOUR);
  w.slack.reply(message, APPROVER, "approve");
  w.travel(0.5 * HOUR);
  await w.sereno("tick");
  await w.sereno("tick");
  const second = await w.json("show");
  expect(second.proposals).toMatchObject([{ status: "pending", effect: { commit: first.proposals[0].effect.commit } }]);
  expect(second.id).not.toBe(first.id);
  expect(posts()).toBe(before);
  expect(w.slack.textOf(message)).toContain(`<!date^${Math.floor(Date.parse(second.proposals[0].deadline) / 1000)}^`);
  expect(w.slack.buttonsOf(message)).toEqual(["Approve", "Reject"]);

  await w.commit({ "other.txt": "day\n" });
  w.travel(DAY);
  await w.sereno("tick");
  expect(w.slack.messages.map(w.slack.buttonsOf)).toEqual([[], ["Approve", "Reject"]]);
});

test("a night with nothing to do sends nothing; missed nights are named; a failure is told", async () => {
  const w = await world({ repo: NO_CHANGE, slack: true });
  await w.sereno("tick");
  expect([w.slack.requests.length, w.desktop().length]).toEqual([0, 0]);

  w.travel(3 * DAY);
  expect((await w.sereno("status")).stdout).toContain("no command run since it was due");
  await w.sereno("tick");
  const { missed } = await w.json("show");
  expect(missed).toHaveLength(2);
  expect(await w.json("runs")).toHaveLength(2);
  expect(w.slack.messages.map(w.slack.textOf)).toEqual([expect.stringContaining(`no run for ${missed.join(", ")}`)]);

  w.configure({ repo: { routines: { command: { command: "echo '<!channel> broke'; exit 3" } } } });
  w.travel(DAY);
  expect((await w.sereno("tick")).exitCode).toBe(1);
  expect(w.slack.textOf(w.slack.messages[1])).toMatch(/the command run failed[\s\S]*&lt;!channel&gt; broke/);
  expect(JSON.stringify(w.slack.messages)).not.toContain("<!channel>");
});

test("without Slack, a scheduled proposal goes to the desktop, and so does a config that breaks, once", async () => {
  const w = await world({ repo: QUICK });
  await w.sereno("tick");
  expect(w.desktop()).toEqual([expect.stringMatching(/Create the local branch[\s\S]*sereno approve/)]);

  w.configure({ config: { timezone: "Mars/Olympus" } });
  expect([(await w.sereno("tick")).exitCode, (await w.sereno("tick")).exitCode]).toEqual([2, 2]);
  expect(w.desktop().slice(1)).toEqual([expect.stringContaining("Mars/Olympus")]);
});
