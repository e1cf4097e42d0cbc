import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { registerSecret, scrub } from "../../src/base/scrub.ts";
import { isHeld, tryLock } from "../../src/store/lock.ts";
import { Output } from "../../src/workspace/output.ts";
import { LIFELINE, spawnGroup } from "../../src/workspace/process.ts";
import { until } from "../support/index.ts";
import { isAlive, startScript, tempDir } from "./fixtures.ts";

const SECRET = "hunter2-é-hunter2";
registerSecret(SECRET);
const patiently = { timeout: 30_000 };
const sh = (line, options = {}) => spawnGroup("sh", ["-c", line], { cwd: "/", env: process.env, ...options });
const pidsIn = async (file) => {
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8").endsWith("\n"), patiently).toBe(true);
  return readFileSync(file, "utf8").trim().split(" ");
};
const FORK = "(trap '' TERM; exec sleep 300) & echo $$ $! > pids";

test("gives the exit code and both streams in order, with only the environment it was given", async () => {
  const result = await sh('cat; echo "$ONE$HOME" >&2; echo end; exit 3', { input: "in\n", env: { ONE: "1" } });
  expect(result).toEqual({ exitCode: 3, output: "in\n1\nend\n" });
  expect((await spawnGroup("no-such-program", [], { cwd: "/", env: {} })).exitCode).toBe(127);
  await expect(sh("true", { cwd: "/no/such/folder" })).rejects.toThrow("/no/such/folder");
});

test("leaves no grandchild after a normal exit", async () => {
  const cwd = tempDir();
  expect((await sh(FORK, { cwd })).exitCode).toBe(0);
  const pids = await pidsIn(join(cwd, "pids"));
  await expect.poll(() => pids.some(isAlive), patiently).toBe(false);
});

test("an abort ends a command that hangs, and its children", async () => {
  const [cwd, stop] = [tempDir(), new AbortController()];
  const running = sh(`${FORK}; wait`, { cwd, signal: stop.signal });
  const pids = await pidsIn(join(cwd, "pids"));
  expect(pids.every(isAlive)).toBe(true);
  stop.abort();
  expect((await running).exitCode).toBeNull();
  await expect.poll(() => pids.some(isAlive), patiently).toBe(false);
});

test("the group dies when its parent gets kill -9", async () => {
  const cwd = tempDir();
  const start = await startScript(
    `import { LIFELINE, spawnGroup } from "./process.ts"; await spawnGroup("sh", ["-c", process.argv[2]], { cwd: ".", env: process.env });`,
    { cwd },
  );
  const parent = start(`${FORK}; wait`);
  const pids = await pidsIn(join(cwd, "pids"));
  expect(pids.every(isAlive)).toBe(true);
  parent.kill("SIGKILL");
  await expect.poll(() => pids.some(isAlive), patiently).toBe(false);
});

test("the child holds a lock that it is handed", async () => {
  const [cwd, stop] = [tempDir(), new AbortController()];
  const lock = tryLock(join(cwd, "lock"));
  const running = sh("sleep 300", { keepFds: [lock.fd], signal: stop.signal });
  lock.release();
  expect(isHeld(join(cwd, "lock"))).toBe(true);
  stop.abort();
  await running;
  await expect.poll(() => isHeld(join(cwd, "lock")), patiently).toBe(false);
});

test("a flood keeps its head and tail, and the runner stays under 150 MB", async () => {
  const log = join(tempDir(), "flood.log");
  const start = await startScript(`import { LIFELINE, spawnGroup } from "./process.ts";
    await spawnGroup("sh", ["-c", "echo first; yes 0123456789 | head -c 500000000; echo; echo last"], { cwd: "/", env: process.env, log: process.argv[2] });
    console.log(process.platform === "linux" ? /VmHWM:\\s+(\\d+)/.exec(require("fs").readFileSync("/proc/self/status"))[1] : process.resourceUsage().maxRSS);`);
  expect(Number.parseInt((await start(log)).stdout, 10)).toBeLessThan(150 * 1024);
  expect(statSync(log).size).toBeLessThan(1.5 * 2 ** 20);
  expect(readFileSync(log, "utf8")).toMatch(/^first\n.*bytes left out.*\nlast\n$/s);
});

test.runIf(existsSync("/dev/full"))("a full disk stops the command with an error", async () => {
  await expect(sh("echo hello; sleep 300", { log: "/dev/full" })).rejects.toMatchObject({ code: "disk" });
});

function logged(chunks) {
  const log = join(tempDir(), "log");
  const output = new Output(log);
  for (const chunk of chunks) output.add(chunk);
  const tail = output.finish();
  output.close();
  return { tail, log: readFileSync(log, "utf8") };
}

test("output is scrubbed wherever the chunks end", () => {
  const words = fc.array(fc.constantFrom(SECRET, `ghp_${"x".repeat(36)}`, "\n", " ", "ü", "text"));
  const property = fc.property(words, fc.integer({ min: 1, max: 9 }), (parts, size) => {
    const bytes = Buffer.from(parts.join(""));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    );
    const clean = scrub(parts.join(""));
    expect(logged(chunks)).toEqual({ tail: clean, log: clean });
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test.each([1_100_000, 3_000_000])("the cap shows no part of a secret in a line of %i bytes", (length) => {
  const bytes = Buffer.alloc(length - (length % Buffer.byteLength(SECRET)), SECRET);
  const chunks = Array.from({ length: Math.ceil(length / 65_536) }, (_, n) =>
    bytes.subarray(n * 65_536, (n + 1) * 65_536),
  );
  const { tail, log } = logged(chunks);
  expect(tail + log).toContain("[secret]");
  expect((tail + log).match(/hunt|ter2/)).toBeNull();
});

test.runIf(process.platform === "linux")(
  "a descendant that has left the group still ends, if it holds the lifeline",
  async () => {
    const end = new AbortController();
    let said = "";
    const onStdout = (chunk) => {
      said += chunk;
    };
    const options = { cwd: "/", env: process.env, signal: end.signal, lifeline: true, onStdout };
    const running = spawnGroup(
      "setsid",
      ["--fork", "--wait", "sh", "-c", `${LIFELINE}; echo $$; exec sleep 600`],
      options,
    );
    const pid = await until(() => Number(said));
    expect(existsSync(`/proc/${pid}/cwd`)).toBe(true);
    end.abort();
    await running;
    await until(() => !existsSync(`/proc/${pid}/cwd`));
  },
);
