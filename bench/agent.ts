// sereno's own overhead per `run.agent` call: the whole step, less the time that the agent's command takes alone.
//   npm run build && npx jiti bench/agent.ts
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { work } from "../src/store/records/work.ts";
import { makeWorld } from "../test/support/world.ts";

const CALLS = 21;
const LIMIT_MS = 500;
const COMMAND = 'cat >/dev/null; echo "$SERENO_STEP" > note.txt; echo {}';
const ROUTINE = `import { defineRoutine, z } from "sereno";
export default defineRoutine({
  name: "calls",
  version: 1,
  async execute(run) {
    for (let call = 0; call < ${CALLS}; call++)
      await run.agent("call-" + call, { role: { owns: ["note.txt"] }, prompt: "Write a note.", answer: z.object({}) });
  },
});`;

function median(times: number[]): number {
  return [...times].sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? Number.NaN;
}

const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`src/${index}.js`, `// ${index}\n`]));
const world = await makeWorld({ files, repo: { sandbox: "on" }, config: { agent: { command: COMMAND } } });
try {
  world.routine("calls", ROUTINE);
  const { id, error } = await world.json("run", "calls", "app");
  if (error) throw new Error(error.message);
  const { steps } = work.parse(JSON.parse(readFileSync(join(world.home, "state", "runs", id, "work.json"), "utf8")));
  const alone: number[] = [];
  for (const _ of steps) alone.push((await execa("bash", ["-c", COMMAND], { cwd: world.root, input: "" })).durationMs);
  const [first = 0, ...later] = steps.map(
    ({ startedAt, endedAt = "" }) => Date.parse(endedAt) - Date.parse(startedAt) - median(alone),
  );
  console.log(`Overhead per call, in the sandbox, on 200 files (worktree, records, diff and commit):`);
  console.log(`  median of ${later.length}: ${Math.round(median(later))} ms (limit ${LIMIT_MS} ms)`);
  console.log(`  the first, which also starts the sandbox: ${Math.round(first)} ms`);
  process.exitCode = median(later) < LIMIT_MS ? 0 : 1;
} finally {
  await world.close();
}
