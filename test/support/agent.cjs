// The agent behind test/support/agent.ts. Its folder holds rules.json, and gets calls.jsonl.
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const { dirname, join } = require("node:path");

const folder = process.argv[2];
const { SERENO_STEP: step, SERENO_ROLE: role, SERENO_MODEL: model, SERENO_EFFORT: effort } = process.env;
const prompt = fs.readFileSync(0, "utf8");
const { properties } = JSON.parse(process.env.SERENO_SCHEMA);
const log = join(folder, "calls.jsonl");
const earlier = fs.readFileSync(log, "utf8").split("\n").slice(0, -1).map(JSON.parse);

const USUAL = {
  explorer: { workers: [{ name: "code", owns: ["**"], task: "Do it." }] },
  worker: { summary: "Done." },
  reviewer: { verdict: "approve", summary: "No fault found." },
};
const part =
  (properties.workers && "explorer") || (properties.claims && "worker") || (properties.verdict && "reviewer");

const fits = (pattern, text) =>
  pattern === undefined ||
  (pattern.source ? new RegExp(pattern.source, pattern.flags).test(text) : text.includes(pattern));
const rules = JSON.parse(fs.readFileSync(join(folder, "rules.json"), "utf8"));
const rule = rules.find(
  (each) =>
    fits(each.when, prompt) &&
    fits(each.step, step) &&
    fits(each.model, model) &&
    (each.part ? each.part === part : !each.write || role === "write") &&
    earlier.filter((call) => call.rule === each.id).length < (each.times ?? Infinity),
);
// With the sandbox on, the folder is read-only.
try {
  fs.appendFileSync(
    log,
    `${JSON.stringify({ step, role, part, model, effort, prompt, rule: rule?.id, pid: process.pid })}\n`,
  );
} catch {}

const { write = {}, run, hold, answer, print, cost = 0.01, exit = 0 } = rule ?? {};
const groups = rule?.when?.source ? new RegExp(rule.when.source, rule.when.flags).exec(prompt) : [];
const fill = (text) => text.replace(/\$(\d)/g, (whole, index) => groups[index] ?? whole);
for (const [path, text] of Object.entries(write)) {
  fs.mkdirSync(dirname(fill(path)), { recursive: true });
  if (text === null) fs.rmSync(fill(path));
  else fs.writeFileSync(fill(path), fill(text));
}
if (run) execSync(fill(run), { stdio: ["ignore", 2, 2] });
if (hold) fs.writeFileSync(join(folder, `${hold}.reached`), "");
while (hold && !fs.existsSync(join(folder, hold))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
if (cost !== null) fs.writeFileSync(process.env.SERENO_COST_FILE, String(cost));
console.log(print ?? JSON.stringify({ ...USUAL[part], ...answer }));
process.exitCode = exit;
