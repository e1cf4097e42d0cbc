// Preloaded into sereno's processes. It notes each durable write, and does there what plan.json says.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");
const { basename, dirname, join } = require("node:path");

const real = { ...fs };
const at = (name) => join(process.env.CHAOS_FOLDER, name);
const role = process.argv[2] === "execute" ? "run" : "loop";
const plan = JSON.parse(real.readFileSync(at("plan.json"), "utf8"));
const GIT_WRITES = ["init", "fetch", "write-tree", "commit-tree", "update-ref"];

let isNoting = false;
/** Node's own functions call one another through the wrapped module. */
function quietly(work) {
  isNoting = true;
  try {
    return work();
  } finally {
    isNoting = false;
  }
}

function reach(side, what) {
  const point = `${side} ${role} ${what}`;
  const trace = quietly(() => {
    real.appendFileSync(at("trace"), `${point}\n`);
    return real.readFileSync(at("trace"), "utf8").split("\n").slice(0, -1);
  });
  if (trace.length === plan.fuse) quietly(() => real.writeFileSync(at("fuse"), String(process.pid)));
  if (`${point} #${trace.filter((line) => line === point).length}` !== plan.point) return;
  quietly(() => real.writeFileSync(at("hit"), ""));
  if (plan.act === "fill") return quietly(() => real.writeFileSync(at("full"), ""));
  // Before one write is after the last, so each state meets both the loss of the run's process and of everything.
  if (role === "run" && side === "before") process.kill(process.ppid, "SIGKILL");
  process.kill(process.pid, "SIGKILL");
}

function refuseIfFull(path) {
  if (isNoting || !real.existsSync(at("full"))) return;
  if (typeof path === "string" && !path.startsWith(process.env.SERENO_HOME)) return;
  throw Object.assign(new Error(`ENOSPC: no space left on device, write '${path}'`), { code: "ENOSPC" });
}

/** The same in every world. */
function nameOf(path) {
  if (basename(dirname(path)) === "open") return "the open mark";
  const isAtRest = basename(path) === "spent.json" && /"atWork": false/.test(real.readFileSync(`${path}.draft`));
  return basename(path) + (isAtRest ? " at rest" : "");
}

function around(what, work) {
  reach("before", what);
  const result = work();
  reach("after", what);
  return result;
}

function watchWrites() {
  fs.renameSync = (from, to) => {
    if (!to.startsWith(process.env.SERENO_HOME) || to.includes("/cache/")) return real.renameSync(from, to);
    around(`writes ${nameOf(to)}`, () => {
      refuseIfFull(to);
      real.renameSync(from, to);
    });
  };
  fs.writeFileSync = (path, ...rest) => {
    refuseIfFull(path);
    return real.writeFileSync(path, ...rest);
  };
  fs.appendFileSync = (path, text, options) =>
    options?.flush
      ? around(`writes ${nameOf(path)}`, () => real.appendFileSync(path, text, options))
      : real.appendFileSync(path, text, options);
  fs.rmSync = (path, options) =>
    basename(dirname(path)) === "open" && !path.endsWith(".draft")
      ? around("removes the open mark", () => real.rmSync(path, options))
      : real.rmSync(path, options);
  const { rename } = fs.promises;
  fs.promises.rename = async (from, to) => {
    const what = `moves ${basename(to).replace(/[0-9a-f]{8,}/g, "…")} into place`;
    reach("before", what);
    await rename(from, to);
    reach("after", what);
  };
  const { spawn } = childProcess;
  childProcess.spawn = (file, args, options) => {
    const verb = [file, ...args].includes("git") && args.find((word) => GIT_WRITES.includes(word));
    if (!verb) return spawn(file, args, options);
    reach("before", `has git ${verb}`);
    return spawn(file, args, options).once("exit", () => reach("after", `has git ${verb}`));
  };
}

/** SIGUSR2 ends every long time-out now, so that a test of a hang need not sit through it. */
function hurryOnSignal() {
  const waiting = new Map();
  const { setTimeout: set, clearTimeout: clear } = globalThis;
  globalThis.setTimeout = (fire, ms, ...args) => {
    const timer = set(fire, ms, ...args);
    if (ms >= 10_000) waiting.set(timer, () => fire(...args));
    return timer;
  };
  globalThis.clearTimeout = (timer) => {
    waiting.delete(timer);
    clear(timer);
  };
  AbortSignal.timeout = (ms) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new DOMException("The operation timed out", "TimeoutError")), ms).unref();
    return controller.signal;
  };
  process.on("SIGUSR2", () => {
    for (const [timer, fire] of [...waiting]) {
      clearTimeout(timer);
      fire();
    }
  });
}

function cutNetwork() {
  net.Socket.prototype.connect = function connect() {
    this.connecting = true;
    setImmediate(() => this.destroy(Object.assign(new Error("connect ENETUNREACH"), { code: "ENETUNREACH" })));
    return this;
  };
}

function notePeakMemory() {
  // Linux carries maxRSS over from the parent, so it is read from the process's own status there.
  const status = process.platform === "linux" && real.readFileSync("/proc/self/status", "utf8");
  const kilobytes = status ? /VmHWM:\s*(\d+)/.exec(status)[1] : process.resourceUsage().maxRSS;
  quietly(() => real.appendFileSync(at("memory"), `${kilobytes}\n`));
}

if (basename(process.argv[1] ?? "") === "sereno.js") {
  watchWrites();
  if (plan.hurry) hurryOnSignal();
  if (plan.offline) cutNetwork();
  if (plan.memory) process.on("exit", notePeakMemory);
  syncBuiltinESMExports();
}
