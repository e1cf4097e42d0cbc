import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { Door } from "../../src/web/door.ts";
import { APPROVER, DAY, QUICK, until, world } from "../support/index.ts";
import { send, startPage, visit } from "./site.ts";

const marksIn = (page: string, repo: string) =>
  [...page.matchAll(new RegExp(`title="${repo}, [\\d-]+: ([^"]+)"`, "g"))].map(([, meaning]) => meaning);

test("only the link's holder gets in, and a decision counts only for what was shown", async () => {
  const w = await world({ repo: QUICK, github: true });
  const { id, proposals } = await w.json("run", "command", "app");
  const { link, child } = await startPage(w, "show", "--web");
  const { base, origin, cookie, get, post } = await visit(link);
  const { port, pathname, hostname } = new URL(link);
  expect([hostname, pathname.endsWith(`/runs/${id}`)]).toEqual(["127.0.0.1", true]);

  const entry = await send(link);
  expect([entry.status, entry.headers.location]).toEqual([303, pathname]);
  expect(entry.headers["set-cookie"][0]).toContain(`; Path=${new URL(base).pathname}; HttpOnly; SameSite=Lax`);
  expect(link).not.toContain(cookie.split("=")[1]);

  const path = `runs/${id}`;
  const fields = { name: proposals[0].name, digest: proposals[0].digest, verdict: "approve" };
  const form = String(new URLSearchParams(fields));
  const strangers = await Promise.all([
    send(origin),
    send(base),
    send(`${base}?token=wrong`),
    send(base, { cookie: "sereno=wrong" }),
    send(`${origin}/${path}`, { cookie }),
    send(link, { host: `example.invalid:${port}` }),
    send(base, { cookie, origin: "http://example.invalid" }),
    send(base + path, { origin }, form),
    send(base + path, { cookie }, form),
    send(base + path, { cookie, origin: "null" }, form),
    send(base + path, { cookie, origin: `http://127.0.0.1:${Number(port) + 1}` }, form),
  ]);
  expect(strangers.map(({ status }) => status)).toEqual(strangers.map(() => 403));
  expect(JSON.stringify(strangers)).not.toContain(new URL(base).pathname);

  const page = await get(path);
  expect(page.headers).toMatchObject({
    "cache-control": "no-store",
    "content-security-policy": expect.stringMatching(/default-src 'none'.*frame-ancestors 'none'/),
  });
  expect(page.text).toContain(`name="digest" value="${fields.digest}"`);
  const faults = await Promise.all([
    get("runs/nothing"),
    get(`runs/..%2Fruns%2F${id}`),
    get(`${path}/nothing`),
    get("nights?back=soon"),
    post(path, { ...fields, verdict: "merge" }),
    post(path, { ...fields, note: "x".repeat(64 * 1024) }),
    send(base + path, { cookie, origin, "transfer-encoding": "chunked" }, form),
    post(path, { ...fields, verdict: "revise", note: "not offered" }),
  ]);
  expect(faults.map(({ status }) => status)).toEqual([404, 404, 404, 400, 400, 413, 413, 409]);
  const changed = await post(path, { ...fields, digest: "0".repeat(64) });
  expect([changed.status, changed.text]).toEqual([409, expect.stringContaining("no longer the one that was shown")]);
  expect((await w.json("show")).proposals[0].status).toBe("pending");

  expect((await post(path, fields)).status).toBe(303);
  await until(async () => (await get(path)).text.includes("badge done"));
  expect((await w.json("show")).proposals).toMatchObject([
    { status: "applied", decision: { by: "owner", via: "web" } },
  ]);
  expect(w.remote.pulls).toHaveLength(1);
  const late = await post(path, { ...fields, verdict: "reject", note: "my long reason" });
  expect(late.text).toMatch(/already decided. Approved by owner on the local page.*my long reason/s);

  appendFileSync(join(w.home, "state", "runs", id, "logs", "run.log"), `${"line\n".repeat(500_000)}the end\n`);
  const logs = await get(`${path}/logs`);
  expect(logs.text).toMatch(/Only its end is here.*the end/s);
  expect(logs.text.length).toBeLessThan(100_000);

  expect(await w.sereno("web", "--port", port)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("in use"),
  });
  expect(await w.sereno("web", "--port", "any")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("a number"),
  });
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(0);
});

test("the link that goes on a browser's command line works once", async () => {
  const door = new Door();
  const app = new Hono().use(door.guard(4020));
  const link = `${door.base}?token=${door.newToken({ once: true })}`;
  const follow = async () => (await app.request(link, { headers: { host: "127.0.0.1:4020" } })).status;
  expect([await follow(), await follow()]).toEqual([303, 403]);
});

test("the inbox and the calendar show failures, missed nights, and runs by hand", async () => {
  const w = await world({ repo: QUICK, slack: true });
  await w.sereno("tick");
  const other = await w.initRepo(join(w.root, "other"));
  const failed = await w.json("run", "command", other, "--set", "command=exit 3");
  const { get, post } = await visit((await startPage(w)).link);
  const { id, proposals } = await w.json("show", (await w.json("schedule"))[0].runId);
  const inbox = (await get()).text;
  expect(inbox).toMatch(new RegExp(`Needs your attention.*runs/${failed.id}.*Proposals.*runs/${id}`, "s"));
  expect(marksIn((await get("nights")).text, "other")).toEqual(["failed"]);
  expect(marksIn((await get("nights?repo=APP")).text, "other")).toEqual([]);

  // A reply that is already in the thread came first.
  await w.slack.reply(w.slack.messages[0], APPROVER, "reject");
  const second = await post(`runs/${id}`, { name: "pr", digest: proposals[0].digest, verdict: "approve" });
  expect([second.status, second.text]).toEqual([409, expect.stringContaining("Rejected by")]);
  await until(async () => (await get(`runs/${id}`)).text.includes("badge done"));

  w.travel(3 * DAY);
  expect(marksIn((await get("nights")).text, "app")).toEqual(["done, nothing applied", "missed", "missed", "missed"]);
  expect((await get()).text).toContain("app: no command run since it was due");
  await w.commit({ "README.md": "A later day.\n" });
  await w.sereno("tick");
  expect(marksIn((await get("nights")).text, "app").slice(1)).toEqual(["missed", "missed", "waits for you"]);
  w.travel(13 * DAY);
  expect(marksIn((await get("nights?back=1")).text, "app")).toEqual(["done, nothing applied", "missed", "missed"]);
  expect((await get(`nights/${id}`)).text.match(/<li>/g)).toHaveLength(2);

  writeFileSync(join(w.home, "state", "runs", id, "checkpoint.json"), "{");
  expect(marksIn((await get("nights?back=1")).text, "app")[0]).toBe("failed");
  expect((await get(`runs/${id}`)).text).toContain("checkpoint.json is damaged");
  writeFileSync(join(w.home, "sereno.yaml"), "ownr: x\n");
  expect(await get()).toMatchObject({ status: 200, text: expect.stringContaining("sereno.yaml:1") });
});

test("what does not fit is paged or cut, and says so", async () => {
  const w = await world({ repo: { checks: ["true"], routines: { command: { command: "seq 200000 > big.txt" } } } });
  await w.sereno("run", "command", "app");
  const { id } = await w.json("run", "command", "app", "--again");
  await w.sereno("pause", "app", "--until", new Date(Date.now() + 30 * DAY).toISOString().slice(0, 10));
  w.travel(DAY);
  const { get } = await visit((await startPage(w)).link);
  expect((await get(`runs/${id}/diff`)).text).toContain("only the first MiB");
  const nights = (await get("nights")).text;
  expect(marksIn(nights, "app")).toEqual(["waits for you (2 runs)", "paused"]);
  expect((await get(/href="(nights\/[^"]+)"/.exec(nights)[1])).text).toContain(`runs/${id}`);

  const names = Array.from({ length: 13 }, (_, index) => `repo-${index + 10}`);
  w.configure({ config: { repos: Object.fromEntries(names.map((name) => [name, join(w.root, name)])) } });
  expect((await get("nights?page=1")).text.match(/repo-\d+|Page \d of \d/g)).toEqual([
    "repo-21",
    "repo-22",
    "Page 2 of 2",
  ]);
});
