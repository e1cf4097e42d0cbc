// sereno as its users get it: installed outside the checkout, with npm's configured registry.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { thisMachine } from "../../src/service/machine.ts";
import { serviceState } from "../../src/service/service.ts";
import { newcomer } from "../cli/setup/newcomer.ts";
import { QUICK, ROOT, world } from "../support/index.ts";
import { nodeFolder } from "./other-node.ts";

const ROUTINE = `
import { defineRoutine, openPullRequest, z } from "sereno";
interface Options { word: string }
export default defineRoutine<Options>({
  name: "mine",
  version: 1,
  options: z.object({ word: z.string().default("night") }),
  async execute(run, { word }: Options) {
    const change = await run.change("note", "Add a note", (tree) => tree.write("note.txt", word));
    if (!change) return;
    await run.check("verify", change);
    await run.report({ summary: "Wrote a note", data: { node: process.versions.node } });
    await run.propose("pr", { effect: openPullRequest(change), risk: "None" });
  },
});`;
const SLOW = 900_000;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "installed-")));
const source = join(scratch, "source");
const binOf = (from: string) => join(scratch, from, "bin");
const nodes: Record<number, string> = {};

// What `npm test` passes down would point the installs at the checkout.
const outside = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig)$)|^NODE_ENV$/.test(name)),
);
const run = (file: string, args: string[], cwd: string, node = nodes[20]) =>
  execa(file, args, { cwd, extendEnv: false, env: { ...outside, PATH: `${node}:${outside.PATH}` } });
const install = (from: string, what: string, node: string) =>
  run(
    "npm",
    ["install", "--global", "--prefix", join(scratch, from), "--prefer-offline", "--no-audit", what],
    scratch,
    node,
  );

beforeAll(async () => {
  [nodes[20], nodes[24]] = await Promise.all([nodeFolder(20), nodeFolder(24)]);
  // A copy, so that uncommitted work is tested, and no build replaces the dist/ that other tests are running.
  const listed = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], ROOT);
  for (const file of listed.stdout.split("\0").filter((path) => path && existsSync(join(ROOT, path))))
    cpSync(join(ROOT, file), join(source, file));
  const author = ["-c", "user.name=owner", "-c", "user.email=owner@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "--all"], [...author, "commit", "--message=All"]])
    await run("git", args, source);

  async function fromPack() {
    // Only the stamp is copied: if it is out of date, npm replaces the links, not the checkout's packages.
    mkdirSync(join(source, "node_modules"));
    for (const name of readdirSync(join(ROOT, "node_modules"))) {
      (name === ".installed-lockfile" ? cpSync : symlinkSync)(
        join(ROOT, "node_modules", name),
        join(source, "node_modules", name),
      );
    }
    await run("npm", ["pack", "--pack-destination", scratch], source);
    await install("pack", join(scratch, readdirSync(scratch).find((name) => name.endsWith(".tgz")) ?? ""), nodes[20]);
  }
  await Promise.all([fromPack(), install("git", `git+file://${source}`, nodes[24])]);
  rmSync(source, { recursive: true });
}, SLOW);
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("both ways install the same files, and no library that is bundled", () => {
  const [pack, git] = ["pack", "git"].map((from) => join(scratch, from, "lib/node_modules/sereno"));
  // A piece's name holds a hash of its sources' paths too.
  const filesIn = (folder: string) =>
    [...readdirSync(folder), ...readdirSync(join(folder, "dist")).map((name) => name.replace(/-\w{8}\./, "."))].sort();
  expect(filesIn(git)).toEqual(filesIn(pack));
  expect(readdirSync(pack)).toContain("LICENSE");
  expect(readFileSync(join(pack, "dist/LICENSES.txt"), "utf8")).toMatch(/^# @slack\/bolt .*\n\n.*MIT/m);
  expect(
    ["src", "test", "node_modules", "dist/node_modules/execa"].filter((path) => existsSync(join(pack, path))),
  ).toEqual([]);
});

const asked = { status: "waiting", proposals: [{ status: "pending" }] };

test.for([
  ["pack", 20],
  ["pack", 24],
  ["git", 20],
  ["git", 24],
] as const)("from %s it runs the demo on Node %i", { timeout: SLOW }, async ([from, major]) => {
  const demo = JSON.parse((await run(join(binOf(from), "sereno"), ["demo", "--json"], scratch, nodes[major])).stdout);
  expect(demo).toMatchObject(asked);
  expect(demo.checks.at(-1)).toMatchObject({ command: "npm test", exitCode: 0 });
});

test.for(["pack", "git"])("from %s it runs the user's own routine on Node 20 and 24", async (from) => {
  const w = await world({ repo: { checks: QUICK.checks, sandbox: "on" } });
  w.routine("mine", ROUTINE);
  for (const major of [20, 24]) {
    const env = { ...w.env, PATH: `${nodes[major]}:${w.env.PATH}` };
    const args = ["run", "mine", "app", "--again", "--json"];
    const { stdout } = await execa(join(binOf(from), "sereno"), args, { cwd: w.root, env, extendEnv: false });
    expect(JSON.parse(stdout)).toMatchObject({
      ...asked,
      report: { data: { node: expect.stringMatching(`^${major}\\.`) } },
    });
  }
});

test("the service goes on after Node and sereno have both been replaced", async () => {
  const w = await newcomer({ repo: { checks: QUICK.checks, routines: { mine: {} } } });
  w.routine("mine", ROUTINE);
  // As with a version manager: PATH has a link, and each version has its own node and its own global packages.
  const [old, next, current] = ["old", "next", "current"].map((name) => join(w.root, name));
  cpSync(join(scratch, "pack"), old, { recursive: true, verbatimSymlinks: true });
  cpSync(join(nodes[20], "node"), join(old, "bin/node"));
  // Some builds of Node find their libraries beside themselves.
  for (const name of readdirSync(join(nodes[20], "..")).includes("lib") ? readdirSync(join(nodes[20], "../lib")) : [])
    if (/\.(so|dylib)/.test(name)) symlinkSync(join(nodes[20], "../lib", name), join(old, "lib", name));
  symlinkSync(old, current);
  await execa("sereno", ["install"], { env: { ...w.env, PATH: `${current}/bin:${w.env.PATH}` }, extendEnv: false });
  const machine = { ...thisMachine(), userHome: w.env.HOME, configHome: join(w.env.HOME, ".config") };
  vi.stubEnv("PATH", w.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { start } = await serviceState(w.home, machine);
  const [launcher, ...recorded] = start.program;
  expect(recorded.map((path) => path.startsWith(old))).toEqual([true, true]);

  mkdirSync(join(next, "bin"), { recursive: true });
  symlinkSync(join(nodes[24], "node"), join(next, "bin/node"));
  symlinkSync(join(binOf("git"), "sereno"), join(next, "bin/sereno"));
  for (const path of [old, current]) rmSync(path, { recursive: true });
  symlinkSync(next, current);
  await execa(launcher, [...recorded, "tick", "--home", w.home], {
    env: { HOME: w.env.HOME, ...start.env },
    extendEnv: false,
  });
  expect(await w.json("show")).toMatchObject({
    status: "waiting",
    report: { data: { node: expect.stringMatching(/^24\./) } },
  });
});
