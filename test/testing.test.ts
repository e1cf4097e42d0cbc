import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import * as sereno from "sereno";
import { defineRoutine, Outage, openPullRequest, signFiles, z } from "sereno";
import { openTestbed, runRoutine } from "sereno/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { ROOT, world, write } from "./support/index.ts";

const routine = (execute, rest = {}) => defineRoutine({ name: "trial", version: 1, execute, ...rest });

const proposing = routine(async (run) => {
  const change = await run.change("edit", "Edit", (tree) => tree.write("a.txt", "ours\n"));
  await run.propose("pr", { effect: openPullRequest(change), risk: "None" });
});

test("the clock jumps over waits and outages, steps are replayed, and each test has a clock of its own", async () => {
  const RealDate = Date;
  const seen = { steps: 0, passes: 0, tries: 0 };
  const waiting = routine(async (run) => {
    seen.passes += 1;
    await run.step("once", () => ++seen.steps);
    const found = await run.waitFor("never", async () => undefined, { every: "1d", deadline: "3d" });
    await run.step("flaky", () => {
      if (++seen.tries === 1) throw new Outage("Down.");
    });
    await run.report({ summary: "Waited", data: { found, today: new Date().toISOString().slice(0, 10) } });
  });
  const running = Promise.all([
    runRoutine(waiting, { now: "2031-01-01T02:00Z" }),
    runRoutine(proposing, { now: "2040-01-01T02:00Z", replies: { pr: "ignore" } }),
  ]);
  await vi.waitUntil(() => Date !== RealDate, { timeout: 90_000, interval: 1 });
  expect(new Date().getFullYear()).toBe(new RealDate().getFullYear());
  const [first, second] = await running;
  expect([first.report.data, seen]).toEqual([{ today: "2031-01-04" }, { steps: 1, passes: 5, tries: 2 }]);
  expect(second.now.toISOString()).toMatch(/^2040-01-02T01:/);
  expect(Date).toBe(RealDate);
});

test("a run can be left waiting, go stale, and be withdrawn by the next night's", async () => {
  const testbed = await openTestbed({ files: { "a.txt": "old\n" } });
  onTestFinished(testbed.close);
  const waiting = await testbed.run(proposing);
  expect(waiting).toMatchObject({ status: "waiting", proposals: [{ status: "pending" }] });
  const pr = async () => {
    await testbed.commit({ "a.txt": "theirs\n" });
    return "approve" as const;
  };
  expect(await testbed.run(proposing, { replies: { pr } })).toMatchObject({
    id: waiting.id,
    proposals: [{ status: "stale" }],
    branches: [],
  });
  await testbed.run(proposing, { again: true });
  const recalling = routine((run) =>
    run.report({ summary: "Past", data: [...run.history()].map(({ proposals }) => proposals[0].status) }),
  );
  expect((await testbed.run(recalling, { again: true })).report.data).toEqual(["withdrawn", "stale"]);
});

test("holds are released, the user's tokens stay out, and nothing is left", async () => {
  vi.stubEnv("GITHUB_TOKEN", "a-token-of-the-user");
  onTestFinished(() => void vi.unstubAllEnvs());
  const staged = routine(async (run) => {
    const settings = await run.hold("next", "sereno work next");
    await run.step("write", () => run.files.write("plan", { "plan.md": "A plan.\n" }));
    await run.propose("gate", { effect: signFiles("plan", { "plan.md": "A plan.\n" }, { title: "it" }), risk: [] });
    await run.report({ summary: "Signed", data: { settings, github: Boolean(run.github), source: run.repo.source } });
  });
  const script = { holds: { next: { fast: true } }, replies: { gate: "approve" } };
  const { report } = await runRoutine(staged, { ...script, repo: { github: "owner/app" } });
  expect(report.data).toMatchObject({ settings: { fast: true }, github: false });
  expect(existsSync(report.data.source)).toBe(false);
});

test("no real agent is called unless the test names one", async () => {
  const asking = routine((run) => run.agent("look", { role: "read-only", prompt: "Look.", answer: z.object({}) }));
  expect((await runRoutine(asking)).error.message).toContain("This test has no agent");
});

test("a fault in the test throws, and a fault in the routine is the run's", async () => {
  const broken = routine(() => Promise.reject(new Error("It broke.")), {
    options: z.object({ size: z.int().default(1) }),
  });
  expect(await runRoutine(broken)).toMatchObject({ status: "failed", error: { message: "It broke." } });
  for (const [tried, setup, message] of [
    [broken, { replies: { pr: "approve" } }, /never waited for: pr.*failed: It broke/],
    [broken, { options: { sise: 2 } }, /sise.*size/s],
    [broken, { files: { "../out.txt": "" } }, /must be a path in the repository/],
    [proposing, { replies: { PR: "approve" } }, /never waited for: PR. It asked for: pr/],
    [proposing, { replies: { pr: "yes" } }, /must be "approve"/],
    [proposing, { replies: { pr: { revise: "again" } } }, /does not take that answer/],
  ])
    await expect(runRoutine(tried, setup)).rejects.toThrow(message);
});

test("in an author's own project, tsc knows the types and Node finds both entries", async () => {
  const project = mkdtempSync(join(tmpdir(), "author-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  mkdirSync(join(project, "node_modules"));
  symlinkSync(ROOT, join(project, "node_modules", "sereno"));
  for (const name of ["@types", "vitest"])
    symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
  await execa("cp", ["-R", join(ROOT, "examples", "routines"), project]);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(
    join(project, "wrong.ts"),
    `import { defineRoutine, z } from "sereno";
     import { runRoutine } from "sereno/testing";
     const options = z.object({ size: z.int() });
     const routine = defineRoutine({ name: "a", version: 1, options, execute: (run, { size }) => run.ask("a", size) });
     await runRoutine(routine, { replies: { a: "yes" } });`,
  );
  const compilerOptions = { module: "nodenext", strict: true, skipLibCheck: true, types: ["node"] };
  write(
    join(project, "tsconfig.json"),
    JSON.stringify({ compilerOptions: { ...compilerOptions, noEmit: true, allowImportingTsExtensions: true } }),
  );
  const tsc = await execa(join(ROOT, "node_modules", ".bin", "tsc"), { cwd: project, reject: false });
  expect(tsc.stdout.match(/^\S+\(\d+/gm), tsc.stdout).toEqual(["wrong.ts(4", "wrong.ts(5"]);

  const script = `import { defineRoutine, z } from "sereno"; import { runRoutine } from "sereno/testing";
    const execute = (run) => run.report({ summary: z.string().parse("Ran") });
    console.log((await runRoutine(defineRoutine({ name: "a", version: 1, execute }))).report.summary);`;
  expect((await execa(process.execPath, ["--input-type=module", "-e", script], { cwd: project })).stdout).toBe("Ran");
});

test("an example works in a home as it is", async () => {
  const w = await world({ files: { "a.ts": "// TODO: cache\n" } });
  w.routine("todos", readFileSync(join(ROOT, "examples", "routines", "todos.ts"), "utf8"));
  expect((await w.json("run", "todos", "app")).report.summary).toBe("1 new TODO");
});

test("the manual shows only tested files, and names the whole API", async () => {
  const manual = readFileSync(join(ROOT, "docs", "routines.md"), "utf8");
  const folder = join(ROOT, "examples", "routines");
  const examples = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const shown = [...manual.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
  expect([shown.length, shown.filter((code) => !examples.includes(code))]).toEqual([3, []]);

  const { report } = await runRoutine(routine((run) => run.report({ summary: "Members", data: Object.keys(run) })));
  const names = [...Object.keys(sereno), ...report.data].filter(
    (name) => !["default", "module.exports"].includes(name),
  );
  expect(names).toContain("openPullRequest");
  expect(names.filter((name) => !new RegExp(`\`(run\\.)?${name}[(\`]`).test(manual))).toEqual([]);
});
