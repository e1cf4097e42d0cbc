// sereno's own overhead per `run.agent` call: the whole step, less the time that the agent's command takes alone.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { work } from "../src/store/records/work.ts";
import { median, millis, table, verdict } from "./measure.ts";
import { inWorld } from "./world.ts";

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

export function agent(): Promise<string> {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`src/${index}.js`, `// ${index}\n`]));
  return inWorld({ files, repo: { sandbox: "on" }, config: { agent: { command: COMMAND } } }, async (world) => {
    world.routine("calls", ROUTINE);
    const { id, error } = await world.json("run", "calls", "app");
    if (error) throw new Error(error.message);
    const { steps } = work.parse(JSON.parse(readFileSync(join(world.home, "state", "runs", id, "work.json"), "utf8")));
    const alone: number[] = [];
    for (const _ of steps)
      alone.push((await execa("bash", ["-c", COMMAND], { cwd: world.root, input: "" })).durationMs);
    const [first = 0, ...later] = steps.map(
      ({ startedAt, endedAt = "" }) => Date.parse(endedAt) - Date.parse(startedAt) - median(alone),
    );
    const row = (name: string, ms: number): string[] => [
      name,
      millis(ms),
      `under ${millis(LIMIT_MS)}: ${verdict(ms < LIMIT_MS)}`,
    ];
    const rows = [
      row(`Median of ${later.length}`, median(later)),
      row("A run's first, which starts the sandbox", first),
    ];
    return table("Overhead of an agent's call", ["Call", "Overhead", "Target"], rows);
  });
}
