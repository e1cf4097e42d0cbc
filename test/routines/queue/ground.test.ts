import { expect, test } from "vitest";
import { HOUR } from "../../support/index.ts";
import { site } from "./site.ts";

test("a red base, a missing tool or agent and a bad token each give the issue back, stop the queue, and are told once", async () => {
  const w = await site({ slack: true });
  const [first, second] = [w.ready(), w.ready()];
  async function stopsFor(cause: string) {
    const before = w.slack.messages.length;
    const { exitCode, stderr } = await w.sereno("queue", "app", "--forever");
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(w.slack.messages.slice(before).map(w.slack.textOf)).toEqual([expect.stringContaining(cause)]);
    expect(second.comments).toEqual([]);
  }

  w.remote.setCheck((await w.remote.branches()).main, "ci", "failure");
  await stopsFor("main is red");
  expect(first.assignees).toEqual([]);

  await w.remote.commit("main", { "mended.txt": "" });
  w.configure({ repo: { checks: ["no-such-tool"] } });
  await stopsFor("needs a tool that is missing");
  expect([first.assignees, w.agent.calls()]).toEqual([[], []]);

  w.configure({ config: { agent: { command: "no-such-agent" } } });
  await stopsFor("no-such-agent");
  expect(first.assignees).toEqual([]);

  w.configure();
  let restore = () => {};
  const stopWatching = w.github.after(({ route }) => {
    if (/^POST .*\/assignees$/.test(route)) restore = w.github.revoke();
  });
  await stopsFor("401");
  expect(first.assignees).toEqual(["owner"]);
  stopWatching();
  restore();
  w.travel(HOUR);
  await w.sereno("tick");
  expect(first.assignees).toEqual([]);
  expect((await w.json("queue", "app", "--dry-run")).issues).toHaveLength(2);
});

test("three failures in a row stop it, and so does a base that fails its own checks", async () => {
  const w = await site({ slack: true, rules: [{ part: "explorer", exit: 1 }] });
  const issues = [1, 2, 3, 4].map(() => w.ready());

  const { runs, stopped } = JSON.parse((await w.sereno("queue", "app", "--forever", "--json")).stdout);

  expect(runs.map(({ status }) => status)).toEqual(["failed", "failed", "failed"]);
  expect(stopped.message).toContain("3 runs in a row failed");
  expect(w.slack.messages.map(w.slack.textOf)).toEqual([
    expect.stringMatching(/the queue stopped.*queue-issue-1-.*queue-issue-2-.*queue-issue-3-/s),
  ]);
  expect(issues.flatMap(({ assignees }) => assignees)).toEqual([]);
  expect(issues[3].comments).toEqual([]);

  await w.remote.commit("main", { broken: "" });
  expect((await w.sereno("queue", "app")).stderr).toMatch(/main is red at \w+: `test ! -e broken` fails/);
});
