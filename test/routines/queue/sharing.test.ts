import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { CLI, until } from "../../support/index.ts";
import { BUILD, site } from "./site.ts";

const IS_WHOLE = process.env.CHAOS === "whole";
const [ISSUES, KILLS] = IS_WHOLE ? [30, 25] : [5, 4];

test(`three queues clear ${ISSUES} issues with blockers under random kills`, { timeout: ISSUES * 90_000 }, async () => {
  const w = await site({ queue: { retro: "off" } });
  // A check that finds another at work fails. The lock is the kernel's, so a killed check leaves none behind.
  const alone = `perl -e 'open F, ">>", "${w.root}/turn"; flock F, 6 or do { open O, ">", "${w.root}/overlap" }; select undef, undef, undef, 0.2'`;
  writeFileSync(join(w.root, "overlap"), "none");
  w.configure({ repo: { checks: [alone] } });
  const blockers = new Map<number, number>();
  for (let number = 1; number <= ISSUES; number++) {
    if (number % 3 !== 1)
      blockers.set(number, number % 3 === 2 ? Math.min(number + 2, ISSUES - (ISSUES % 3 === 0 ? 2 : 1)) : number - 1);
    const blocker = blockers.get(number);
    w.ready(!blocker ? {} : number % 2 ? { blockedBy: [blocker] } : { body: `Blocked by #${blocker}` });
  }
  await w.grant();
  const tooEarly: number[] = [];
  w.github.before(({ route }) => {
    const number = Number(/^POST .*\/issues\/(\d+)\/assignees$/.exec(route)?.[1]);
    if (blockers.has(number) && w.remote.issue(blockers.get(number) ?? 0).state === "open") tooEarly.push(number);
  });

  const isClear = () => w.remote.issues.every(({ state, assignees }) => state === "closed" && assignees.length === 0);
  const queues: ReturnType<typeof w.sereno>[] = [];
  // Just after a write is done and before its answer comes, which is when it could be doubled.
  const gaps = fc.sample(fc.integer({ min: 1, max: 7 }), { seed: 6, numRuns: KILLS });
  let kills = 0;
  w.github.after(async ({ method, route }) => {
    if (method === "GET" || route.endsWith("upload-pack") || kills === KILLS || gaps[kills]-- > 1) return undefined;
    kills += 1;
    const victims = kills % 2 ? [...queues] : [queues[kills % 3]];
    for (const victim of victims) victim.kill("SIGKILL");
    await Promise.all(victims);
    return undefined;
  });
  await Promise.all(
    [0, 1, 2].map(async (slot) => {
      while (!isClear()) {
        queues[slot] = w.sereno("queue", "app", "--limit", String(ISSUES));
        const { exitCode, all } = await queues[slot];
        expect([0, undefined], all).toContain(exitCode);
        // It found all the rest blocked, by work that the others have.
        if (exitCode === 0 && !isClear()) await sleep(2_000);
      }
    }),
  );

  expect([kills, tooEarly, readFileSync(join(w.root, "overlap"), "utf8")]).toEqual([KILLS, [], "none"]);
  const numbers = w.remote.issues.map(({ number }) => number);
  const closed = w.remote.pulls.map(({ merged, body }) => merged && Number(/^Closes #(\d+)/.exec(body ?? "")?.[1]));
  expect(closed.sort((a, b) => Number(a) - Number(b))).toEqual(numbers);
  expect(w.remote.issues.map(({ comments }) => comments.length)).toEqual(numbers.map(() => 1));
  expect(await w.json("runs")).toHaveLength(ISSUES);
  expect((await w.json("grant"))[0].uses).toHaveLength(2 * ISSUES);
});

test("three queues build at once; checks take turns in order of arrival; a dead holder frees its turn and resource", async () => {
  const w = await site({
    rules: [1, 2, 3].map((number) => ({ ...BUILD, when: RegExp(`#(${number}):`), hold: `${number}` })),
  });
  const log = join(w.root, "checked");
  const phone = `ls | grep -e issue -e note >> ${log}; test ! -e issue-3.txt || sleep 600`;
  const routines = { queue: {}, command: { schedule: "manual", command: "touch note.txt" } };
  w.configure({ repo: { checks: [{ run: phone, resource: "phone" }], routines } });
  const checked = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []);
  const locks = join(w.home, "state", "locks");
  const inLine = (line: string) =>
    readdirSync(join(locks, readdirSync(locks).find((name) => name.startsWith(line)) ?? "")).filter(Number).length;
  const queues = [];
  for (const number of [1, 2, 3]) {
    w.ready();
    queues.push(w.sereno("queue", "app"));
    await until(() => w.agent.isHolding(`${number}`));
  }

  w.agent.release("3");
  await until(() => checked().length === 1);
  const other = w.sereno("run", "command", "app");
  await until(() => inLine("resource-") === 2);
  for (const [ahead, number] of ["2", "1"].entries()) {
    w.agent.release(number);
    await until(() => inLine("checks") === ahead + 2);
  }
  expect(checked()).toEqual(["issue-3.txt"]);
  queues[2].kill("SIGKILL");

  await other;
  await until(() => checked().length >= 4);
  expect(checked().slice(0, 4)).toEqual(["issue-3.txt", "note.txt", "issue-2.txt", "issue-1.txt"]);
});

test("three slots, freed by a death; --status, --restart and --stop wait for the current issue", async () => {
  const w = await site({ rules: [{ ...BUILD, when: /issue #(1):/, hold: "first" }] });
  const first = w.ready();
  const status = async () => (await w.json("queue", "--status")).queues;
  const installed = join(w.bin, "sereno.mjs");
  symlinkSync(CLI, installed);
  const options = { env: w.env, extendEnv: false, reject: false };
  const working = execa(process.execPath, [installed, "queue", "app", "--forever"], options);
  onTestFinished(() => void working.kill());
  await until(() => w.workers().length > 0);
  const idle = [1, 2].map(() => w.sereno("queue", "app", "--forever"));
  await until(async () => (await status()).filter(({ nextLook }) => nextLook).length === 2);

  expect(await w.sereno("queue", "app")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("All 3 slots") });
  for (const queue of idle) queue.kill("SIGKILL");
  await Promise.all(idle);
  expect((await w.sereno("queue", "app")).stdout).toContain("Nothing was taken");

  await w.sereno("queue", "--restart");
  expect(await status()).toMatchObject([{ slot: 1, asked: "restart", runs: [{ status: "running" }] }]);
  rmSync(installed);
  writeFileSync(installed, `console.error("new code"); await import(${JSON.stringify(CLI)});`);
  w.agent.release("first");
  await until(async () => (await status())[0]?.nextLook);
  await w.sereno("queue", "--stop");

  expect(await working).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/Starting again.*new code/s) });
  expect((await w.runOf(first.number)).proposals.at(-1)).toMatchObject({
    status: "pending",
    effect: { kind: "open-pr" },
  });
});
