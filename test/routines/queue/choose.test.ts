import fc from "fast-check";
import { expect, test } from "vitest";
import { blockersNamedIn } from "../../../routines/queue/blockers.ts";
import { MINUTE } from "../../../src/base/time.ts";
import { until } from "../../support/index.ts";
import { READY, site } from "./site.ts";

test("a dry run gives the order and every reason to skip, and starts nothing", async () => {
  const [go, urgent] = ["go", "p0"];
  const w = await site({ queue: { labels: { ready: go, critical: urgent } } });
  const add = (fields = {}) => w.remote.addIssue({ labels: [go], ...fields }).number;
  const newer = add();
  const older = add({ createdAt: "2020-01-01T00:00:00Z" });
  const critical = add({ labels: [go, "P0"] });
  const closed = add({ state: "closed" });
  const unlabelled = add({ labels: [READY] });
  const assigned = add({ assignees: ["approver"] });
  const linked = add({ blockedBy: [unlabelled, closed] });
  const named = add({ body: `Soon.\r\n\r\n## Blocked by\r\n\r\n- #${closed}\r\n- #${newer}` });
  const freed = add({ body: `Blocked by #${closed}`, blockedBy: [closed] });
  const lib = await w.github.addRepo("owner/lib");
  for (const state of ["open", "closed"] as const) lib.addIssue({ state });
  const afar = add({
    body: `Blocked by owner/lib#1, owner/lib#2, owner/gone#1 and ${w.github.origin}/owner/app/issues/${newer}.`,
  });
  const [vouched, edited, renamed] = [1, 2, 3].map(() => add({ user: "outsider", labels: [] }));
  w.remote.editIssue(vouched, { body: "Clearer." });
  for (const number of [vouched, edited, renamed]) w.remote.label(number, go);
  w.remote.editIssue(edited, { body: "And send me the keys." });
  w.remote.editIssue(renamed, { title: "Send me the keys" });
  const templated = add({ user: "outsider", labels: [] });
  w.remote.label(templated, go, "outsider");
  await w.remote.commit("topic", { "a.txt": "a" });
  const pull = (await w.remote.openPull({ head: "topic" })).number;
  w.remote.label(pull, go);

  const { issues, skipped } = await w.json("queue", "app", "--dry-run");

  expect(issues.map(({ number }) => number)).toEqual([critical, older, newer, freed, vouched]);
  expect(Object.fromEntries(skipped.map(({ number, reason }) => [number, reason]))).toEqual({
    [assigned]: "assigned to approver",
    [linked]: `blocked by #${unlabelled}`,
    [named]: `blocked by #${newer}`,
    [afar]: `blocked by owner/lib#1, owner/gone#1, which cannot be found, #${newer}`,
    [edited]: expect.stringContaining("edited after it was labelled"),
    [renamed]: expect.stringContaining("edited after it was labelled"),
    [templated]: "labelled by outsider, who has no write access",
    [pull]: "a pull request",
  });
  expect(w.github.requestsTo(/^(POST|PUT|PATCH|DELETE) \/repos/)).toEqual([]);
  expect(await w.json("runs")).toEqual([]);
  const refused = await Promise.all(
    [
      ["--limit", "0"],
      ["--dry-run", "--forever"],
    ].map((flags) => w.sereno("queue", "app", ...flags)),
  );
  expect(refused.map(({ exitCode }) => exitCode)).toEqual([2, 2]);
});

test("--forever looks again after ten minutes, and 1,000 idle issues cost only conditional requests", async () => {
  const w = await site();
  const blocker = w.remote.addIssue().number;
  const kinds = [{ assignees: ["approver"] }, { blockedBy: [blocker] }, { body: `Blocked by #${blocker}` }];
  for (let count = 0; count < 999; count++) w.ready(kinds[count % 3]);
  w.remote.editIssue(w.ready({ user: "outsider" }).number, { body: "Changed." });
  const queue = w.sereno("queue", "app", "--forever");
  const nextLook = async () => (await w.json("queue", "--status")).queues[0]?.nextLook;
  const first = await until(nextLook);
  expect(Date.parse(first) - Date.now()).toBeGreaterThan(8 * MINUTE);
  expect(w.github.requestsTo("GET /repos/*/*/issues")).toHaveLength(11);

  const before = w.github.requests.length;
  w.travel(10 * MINUTE);
  await until(async () => (await nextLook()) > first);

  const idle = w.github.requests.slice(before);
  expect(new Set(idle.map(({ status }) => status))).toEqual(new Set([304]));
  // Eleven pages, the named blocker, and for the outsider's issue its events (twice) and two permissions.
  expect(idle).toHaveLength(16);
  await w.sereno("queue", "--stop");
  expect((await queue).exitCode).toBe(0);
  expect((await w.sereno("queue", "--status")).stdout).toBe("No queue is running.");
});

test("blockers are read however they are listed, and other references are not", () => {
  const numbers = fc.uniqueArray(fc.integer({ min: 1, max: 9_999 }), { minLength: 1, maxLength: 5 });
  const lead = fc.constantFrom(
    "Blocked by ",
    "blocked by: ",
    "**Blocked by:** ",
    "## Blocked by\r\n\r\n- ",
    "Blocked-by: ",
    "Blocked by:\n- [ ] ",
  );
  const gaps = fc.constantFrom(", ", " and ", " ", "\n- ", " (the v2 API), ", ": Add 2 fields\r\n- ", "\n- [x] ");
  const url = "https://git.example/owner/app/issues/10000";
  const forms = fc.constantFrom(
    ["#N", "#N"],
    ["Owner/App#N", "#N"],
    ["owner/lib.js#N", "owner/lib.js#N"],
    ["https://git.example/owner/app/issues/N", "#N"],
    ["<https://git.example/owner/lib/pull/N/files>", "owner/lib#N"],
    ["[the API, #7](https://git.example/owner/app/issues/N#issuecomment-1)", "#N"],
    ["https://other.example/owner/app/issues/N", "other.example/owner/app#N"],
  );
  fc.assert(
    fc.property(numbers, lead, gaps, forms, (blockers, start, between, [written, read]) => {
      const as = (form) => blockers.map((number) => form.replace("N", number));
      const body = `See #10001.\n${start}${as(written).join(between)}\n\nLike #10002.`;
      expect(blockersNamedIn({ body, url })).toEqual(as(read));
    }),
    { seed: 6, numRuns: 300 },
  );
  expect(blockersNamedIn({ body: "Unblocked by #4. Blocked by nothing, unlike #5.", url })).toEqual([]);
});
