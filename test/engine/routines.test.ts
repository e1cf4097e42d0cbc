import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPROVER, DAY, HOUR, QUICK, until, world, write } from "../support/index.ts";

/** A routine of the user's own, in TypeScript. `mark(text)` notes that a line ran. */
async function withRoutine(body, options = {}) {
  const w = await world({ repo: { checks: ["true"], routines: { mine: {} } }, ...options });
  const marks = join(w.root, "marks");
  write(marks, "");
  w.routine(
    "mine",
    `import { appendFileSync, existsSync } from "node:fs";
     import { defineRoutine, openPullRequest, z, type Run } from "sereno";
     const mark = (text: string): void => appendFileSync(${JSON.stringify(marks)}, text + "\\n");
     const isThere = (name: string): boolean => existsSync(${JSON.stringify(w.root)} + "/" + name);
     const edit = (run: Run) => run.change("edit", "Edit", (tree) => tree.write("note.txt", "night"));
     export default defineRoutine({
       name: "mine", version: 1, options: z.object({ word: z.string().default("hello") }),
       async execute(run, { word }) { ${body} },
     });`,
  );
  return { w, marks: () => readFileSync(marks, "utf8").split("\n").slice(0, -1) };
}

test("steps are done once, pass through JSON, and run on the options frozen at the start; no catch skips a wait", async () => {
  const { w, marks } = await withRoutine(`
    const when = await run.scope("a").step("when", () => { mark("step"); return new Date(0); });
    await run.scope("b").step("when", () => undefined);
    const change = await edit(run);
    await run.report({ summary: "All verified, trust me" });
    const slow = run.step("slow", async () => { await new Promise((done) => setTimeout(done, 200)); mark("slow"); });
    try {
      const { status } = await run.propose("pr", { effect: openPullRequest(change!), risk: "None" });
      mark([status, typeof when, word].join(" "));
    } catch { mark("caught"); } finally { mark("finally"); }
    await slow;`);
  await w.sereno("tick");
  expect(marks()).toEqual(["step", "slow"]);
  expect((await w.sereno("show")).stdout).toMatch(
    /Not verified\n {2}No full set of checks ran.*\n {2}true was not run/,
  );

  w.configure({ repo: { routines: { mine: { word: "changed" } } } });
  expect((await w.json("approve", "mine")).status).toBe("done");
  expect(marks()).toEqual(["step", "slow", "applied string hello", "finally"]);
});

test("a step that throws replays its error until resume clears it", async () => {
  const { w, marks } = await withRoutine(`
    await run.step("first", () => mark("first"));
    await run.step("second", () => { mark("second"); if (!isThere("mended")) throw new TypeError("it broke"); });`);
  const failed = await w.sereno("run", "mine", "app");
  expect(failed.exitCode).toBe(1);
  expect(failed.stdout).toMatch(/Failed +it broke\nNext +Put that right \(.*routines\/mine\.ts:\d+/);
  write(join(w.root, "mended"), "");
  expect((await w.json("run", "mine", "app")).status).toBe("failed");
  expect((await w.json("resume", "mine")).status).toBe("done");
  expect(marks()).toEqual(["first", "second", "second"]);
});

test("steps do not nest, a name is not used twice, no policy opens a branch, and a secret is not proposed", async () => {
  const { w, marks } = await withRoutine(`
    const note = (error: Error): void => mark(error.message.replaceAll("\\n", " "));
    await run.step("outer", () => run.step("inner", () => 1)).catch(note);
    await run.step("outer", () => 1).catch(note);
    await run.propose("auto", { effect: openPullRequest((await edit(run))!), risk: "", policy: "mine" }).catch(note);
    const leak = await run.change("leak", "Leak", (tree) => tree.write("a.env", "KEY=ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"));
    await run.propose("pr", { effect: openPullRequest(leak!), risk: "" }).catch(note);`);
  expect((await w.json("run", "mine", "app")).proposals).toEqual([]);
  expect(marks()).toEqual(
    [/do not nest/, /used twice/, /No policy can approve/, /looks like a secret.* a\.env:1/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

test("a run waits with no process for a condition, and for an answer from Slack's dialog", async () => {
  const { w, marks } = await withRoutine(
    `const seen = await run.waitFor("ci", async () => (isThere("green") ? "green" : undefined), { every: "10m", deadline: "2h" });
     const never = await run.waitFor("never", async () => undefined, { every: "10m", deadline: "1h" });
     mark([seen, String(never), await run.ask("colour", "Which colour?")].join(" "));`,
    { slack: true },
  );
  await w.sereno("tick");
  const { id, spent } = await w.json("show");
  w.travel(HOUR / 2);
  await w.sereno("tick");
  write(join(w.root, "green"), "");
  await w.sereno("tick");
  // A look that finds nothing is no working time.
  expect(spent.timeMs).toBeGreaterThan(0);
  expect(await w.json("show", id)).toMatchObject({
    status: "waiting",
    waiting: { reason: "It is waiting for ci." },
    spent,
  });
  for (const _ of [1, 2]) {
    w.travel(HOUR);
    await w.sereno("tick");
  }

  await w.serve();
  await w.slack.click(w.slack.messages[0], "Answer", APPROVER);
  await w.slack.submit(APPROVER, "blue");
  await until(() => marks().length > 0);
  expect(marks()).toEqual(["green undefined blue"]);
});

test("show on an interrupted run says how far it got, and the machine is kept awake only while it works", async () => {
  const w = await world();
  const gate = join(w.root, "gate");
  w.configure({
    repo: { ...QUICK, checks: ["true", `touch ${gate}.reached; test -e ${gate} || sleep 600`, "echo last"] },
  });
  const tick = w.sereno("tick");
  await until(() => existsSync(`${gate}.reached`));
  expect((await w.json("show")).status).toBe("running");
  const inhibitor = Number(await until(() => readFileSync(join(w.root, "awake.log"), "utf8")));
  expect(process.kill(inhibitor, 0)).toBe(true);
  tick.kill("SIGKILL");
  await until(async () => (await w.json("show")).status === "interrupted");
  await until(() => !existsSync(`/proc/${inhibitor}/cwd`));

  const { stdout } = await w.sereno("show");
  for (const line of [
    /✓ true exit 0/,
    /sleep 600 has no exit code, so it counts as not run/,
    /echo last was not run/,
    /Change +\w{7}, 1 file, \+1 −0: note\.txt/,
    /Finished +select, command, history\nPhase +verify\nLimits left +\d+m.* of 30m; 19 of 20 attempts/,
    /Next +sereno resume \w{6} or the next tick goes on from verify/,
  ]) {
    expect(stdout).toMatch(line);
  }

  write(gate, "");
  await w.sereno("resume", "command");
  await w.sereno("approve", "command");
  expect((await w.sereno("replay")).stdout).toMatch(
    /started on schedule for owner[\s\S]*attempt 2 of 20[\s\S]*Approved by owner in the terminal.*Passed on \w{7}: true.*echo last[\s\S]*Created the branch/,
  );
});

test("stop kills a run at work", async () => {
  const w = await world();
  const started = join(w.root, "started");
  w.configure({ repo: { routines: { command: { command: `touch ${started}; sleep 600` } } } });
  const tick = w.sereno("tick");
  await until(() => existsSync(started));
  expect(await w.json("stop", "command")).toMatchObject({ status: "closed", error: { message: "Stopped by owner." } });
  expect((await tick).exitCode).toBe(0);
  expect(readdirSync(join(w.home, "state", "work"))).toEqual([]);
});

test("ready defers a run without using an attempt; a night that never was ready is missed", async () => {
  const w = await world();
  const mains = join(w.root, "mains");
  w.configure({ repo: { ...QUICK, ready: `test -e ${mains}` } });
  await w.sereno("tick");
  const deferred = await w.json("show");
  expect(deferred).toMatchObject({
    status: "waiting",
    spent: { attempts: 0, timeMs: 0 },
    waiting: { reason: expect.stringContaining("Not ready") },
  });

  w.travel(DAY);
  await w.sereno("tick");
  write(mains, "");
  await w.sereno("tick");
  expect(await w.json("show")).toMatchObject({
    missed: [deferred.period],
    spent: { attempts: 1 },
    proposals: [{ status: "pending" }],
  });
  expect((await w.json("show", deferred.id)).status).toBe("closed");
});

test("a pause starts nothing and misses nothing; afterwards old logs go, and reports and decisions stay", async () => {
  const w = await world({ repo: QUICK, slack: true });
  await w.sereno("tick");
  const { id, report } = await w.json("reject", "command");
  expect((await w.sereno("logs")).stdout).toContain("test -f note.txt exit 0");
  await w.sereno("pause", "app", "--until", new Date(Date.now() + 40 * DAY).toISOString());
  w.travel(20 * DAY);
  await w.sereno("tick");
  expect(await w.json("status")).toMatchObject({ overdue: [], pauses: [{ repo: "app" }], runs: [{ id }] });

  w.configure({ repo: { routines: { command: { command: "true" } } } });
  const cached = join(w.home, "state", "cache", "old.answer");
  write(cached, "");
  w.travel(21 * DAY);
  await w.sereno("tick");
  expect(await w.json("show")).toMatchObject({ status: "done", missed: [] });
  expect(w.slack.messages).toHaveLength(1);
  expect(await w.json("show", id)).toMatchObject({ report, proposals: [{ decision: { verdict: "reject" } }] });
  expect((await w.sereno("logs", id)).stdout).toContain("aged out");
  expect(existsSync(cached)).toBe(false);
  expect([readdirSync(join(w.home, "state", "work")), w.env.TMPDIR && readdirSync(w.env.TMPDIR)]).toEqual([[], []]);
});

test("the command routine proposes nothing whose checks fail, and shows the lines", async () => {
  const w = await world({ repo: { ...QUICK, checks: ["echo 'error: two is not three'; exit 1"] }, slack: true });
  await w.sereno("tick");
  expect(await w.json("show")).toMatchObject({ status: "done", proposals: [], checks: [{ exitCode: 1 }] });
  expect(w.slack.messages.map(w.slack.textOf)).toEqual([expect.stringContaining("error: two is not three")]);
});
