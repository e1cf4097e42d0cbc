import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import * as z from "zod";
import { Outage, Problem } from "../../src/base/problem.ts";
import { Damaged, Document } from "../../src/store/document.ts";
import { RunIndex } from "../../src/store/run-index.ts";
import { recordFailure } from "../../src/store/tries.ts";
import { withTurn } from "../../src/store/turns.ts";
import { ROOT, until } from "../support/index.ts";

const folder = mkdtempSync(join(tmpdir(), "store-"));
afterAll(() => rmSync(folder, { recursive: true }));

const counter = (name) => new Document(join(folder, name), () => z.object({ n: z.int() }), { empty: () => ({ n: 0 }) });
const inProcess = (code) =>
  execa("node", ["-e", `const load = require("jiti").createJiti(${JSON.stringify(`${ROOT}/src/store/`)}); ${code}`], {
    cwd: ROOT,
    reject: false,
  });

test("updates from several processes are all kept", async () => {
  const code = `const { Document } = load("./document.ts"); const z = load("zod");
    const counter = new Document(${JSON.stringify(counter("shared.json").path)}, () => z.object({ n: z.int() }), { empty: () => ({ n: 0 }) });
    for (let i = 0; i < 100; i++) counter.update((data) => data.n++);`;
  await Promise.all([1, 2, 3].map(() => inProcess(code)));
  expect(counter("shared.json").read()).toEqual({ n: 300 });
});

test.each(["", "null", '{"n": 1', '{"n": "one"}'])(
  "a file holding %j is set aside, and never taken for an empty one",
  (text) => {
    const document = counter(`damaged-${text.length}.json`);
    writeFileSync(document.path, text);
    expect(() => document.update((data) => data.n++)).toThrow(Damaged);
    new Damaged(document.path, "").setAside();
    expect(() => document.update((data) => data.n++)).toThrow(document.path);
    expect([existsSync(document.path), readFileSync(`${document.path}.damaged`, "utf8")]).toEqual([false, text]);
  },
);

test("turns are served in order of arrival, and a dead holder's place is free", async () => {
  const turns = join(folder, "turns");
  const held = join(folder, "held");
  const holder = inProcess(`load("./turns.ts").withTurn(${JSON.stringify(turns)}, 1, () => new Promise(() => {
    require("node:fs").writeFileSync(${JSON.stringify(held)}, ""); setInterval(() => {}, 1000); }))`);
  await until(() => existsSync(held));
  const served = [];
  const waiting = [1, 2, 3, 4].map((number) => withTurn(turns, 1, async () => served.push(number)));
  expect(served).toEqual([]);
  holder.kill("SIGKILL");
  await Promise.all(waiting);
  expect(served).toEqual([1, 2, 3, 4]);
});

test("the index finds what a plain search finds, newest first and once each", () => {
  const id = fc.stringMatching(/^[ab-]{1,5}$/);
  let made = 0;
  const property = fc.property(fc.array(id, { maxLength: 8 }), fc.stringMatching(/^[ab-]{0,2}$/), (ids, part) => {
    const index = new RunIndex(join(folder, `index-${made++}`));
    for (const each of ids) index.add(each);
    expect([...index.containing(part)]).toEqual([...new Set(ids.toReversed())].filter((each) => each.includes(part)));
  });
  fc.assert(property, { seed: 3, numRuns: 80 });
});

test("delays double up to a cap with jitter, obey Retry-After, and no network uses no attempt", () => {
  const policy = { attempts: 6, firstDelay: "100s", maxDelay: "500s" };
  const tries = { attempts: 0 };
  const delayAfter = (problem) =>
    recordFailure(tries, problem, policy) && (Date.parse(tries.nextAt) - Date.parse(tries.failedAt)) / 1000;
  expect(delayAfter(new Outage("no network", { offline: true }))).toBeLessThan(101);
  for (const most of [100, 200, 400, 500])
    expect(delayAfter(new Outage("down"))).toSatisfy((delay) => delay >= most * 0.75 && delay < most + 1);
  expect(delayAfter(new Outage("slow down", { retryAfterMs: 900_000 }))).toBeGreaterThanOrEqual(900);
  expect([delayAfter(new Outage("down")), tries.attempts]).toEqual([false, 6]);
  expect(recordFailure({ attempts: 0 }, new Problem("refused", ""), policy)).toBe(false);
});
