// The real agents, in the sandbox, with the world's empty home, dummy keys and a loopback model.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type Script, startModel } from "../stand-ins/model.ts";
import { ROOT, type WorldOptions, world } from "../support/index.ts";

export const KEY = "dummy-model-key-0123456789";
const MODULES = join(ROOT, "test", "tools", "agents", "node_modules");
const PROGRAMS = {
  claude: join(MODULES, `@anthropic-ai/claude-code-${process.platform}-${process.arch}`, "claude"),
  codex: join(MODULES, ".bin", "codex"),
};

export async function worldWith(
  use: keyof typeof PROGRAMS,
  scripts: Script[],
  options: WorldOptions & { agent?: object } = {},
) {
  const model = await startModel(scripts);
  onTestFinished(model.close);
  const agent = { use, path: PROGRAMS[use], apiUrl: use === "codex" ? `${model.url}/v1` : model.url, ...options.agent };
  const w = await world({ ...options, repo: { sandbox: "on", ...options.repo }, config: { agent, ...options.config } });
  w.env[use === "codex" ? "OPENAI_API_KEY" : "ANTHROPIC_API_KEY"] = KEY;
  return { w, model };
}

/** A routine that makes one call, and reports its result. */
export const ONE_CALL = `import { defineRoutine, z } from "sereno";
export default defineRoutine({
  name: "once",
  version: 1,
  async execute(run) {
    const answer = z.object({ done: z.boolean(), remark: z.string().optional() });
    const data = await run.agent("edit", { role: { owns: ["notes"] }, prompt: "Write the notes.", answer });
    await run.report({ summary: "Called", data });
  },
});`;
