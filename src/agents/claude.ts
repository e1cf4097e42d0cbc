import { join } from "node:path";
import * as z from "zod";
import { shellWord } from "../base/text.ts";
import { failingLines } from "../workspace/failure.ts";
import { type Driver, type Ending, type Setup, type Turn, type TurnResult, wholePrompt } from "./driver.ts";
import { hasSession, runWithEvents } from "./events.ts";
import { endingOfFailure } from "./failure.ts";
import { type Gateway, withGateway } from "./gateway.ts";
import { claudeLogin, findProgram, type Login } from "./login.ts";

const result = z.object({
  type: z.literal("result"),
  is_error: z.boolean(),
  terminal_reason: z.string().optional(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().optional(),
  modelUsage: z.record(z.string(), z.unknown()).default({}),
});
const event = z.union([
  z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.uuid() }),
  result,
]);
const spawning = z.object({ tool_input: z.looseObject({ description: z.string().default(""), prompt: z.string() }) });

const POST_INPUT =
  'fetch(process.argv[1],{method:"POST",body:require("fs").readFileSync(0)}).then(r=>r.text()).then(console.log)';

export function claudeDriver(setup: Setup): Driver {
  const program = findProgram(setup, "claude", "@anthropic-ai/claude-code");
  const { kind } = claudeLogin(setup);

  async function work(turn: Turn, login: Login, gateway: Gateway): Promise<TurnResult> {
    const resumes = await hasSession(join(turn.folder, "projects"), turn.session);
    let last: z.infer<typeof result> | undefined;
    const options = {
      argv: [program.file, ...flags(setup, turn, gateway), ...(resumes ? [`--resume=${turn.session}`] : [])],
      input: (resumes && turn.note) || wholePrompt(turn),
      hosts: [gateway.host],
      read: program.read,
      env: {
        [login.kind === "key" ? "ANTHROPIC_API_KEY" : "CLAUDE_CODE_OAUTH_TOKEN"]: "held-by-sereno",
        ANTHROPIC_BASE_URL: gateway.url,
        CLAUDE_CONFIG_DIR: turn.folder,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
        CLAUDE_CODE_MAX_RETRIES: "3",
        DISABLE_AUTOUPDATER: "1",
      },
    };
    const { exitCode, output } = await runWithEvents(turn, options, event, (heard) => {
      if (heard.type === "result") last = heard;
      else turn.onSession(heard.session_id);
    });
    const said = last ? (last.errors?.join("\n") ?? last.result ?? "") : failingLines(output);
    const ending = endingOf(exitCode, last) ?? endingOfFailure("Claude Code", login, gateway.refusal, said);
    return { ending, cost: last?.total_cost_usd ?? null, used: Object.keys(last?.modelUsage ?? {}) };
  }

  return {
    name: "claude",
    about: `${program.file}, ${kind}`,
    models: { small: "haiku", middle: "sonnet", large: "opus" },
    take(turn) {
      // Read afresh, since the owner's own Claude Code renews it.
      const login = claudeLogin(setup);
      const hook = (input: unknown): Promise<object> => routeSubAgent(turn, input);
      const services = { login, paths: /^\/v1\/messages(\/count_tokens)?$/, hook };
      return withGateway(setup, turn, services, (gateway) => work(turn, login, gateway));
    },
  };
}

function flags({ settings: { mcp } }: Setup, turn: Turn, { url }: Gateway): string[] {
  const tools = ["Bash", "Read", "Grep", "Glob", "Agent", ...(turn.isReadOnly ? [] : ["Edit", "Write"])];
  const listed = Object.entries(mcp).flatMap(([name, server]) => server.tools.map((tool) => `mcp__${name}__${tool}`));
  const mcpServers = Object.fromEntries(
    Object.keys(mcp).map((name) => [name, { type: "http", url: `${url}/mcp/${name}` }]),
  );
  const command = [process.execPath, "-e", POST_INPUT, `${url}/hook`].map(shellWord).join(" ");
  const hooks = turn.routeSubAgent ? { PreToolUse: [{ matcher: "Agent", hooks: [{ type: "command", command }] }] } : {};
  const allowance = turn.allowance();
  const valued = {
    "output-format": "stream-json",
    "json-schema": JSON.stringify(turn.schema),
    model: turn.model,
    effort: turn.effort,
    "permission-mode": "acceptEdits",
    "permission-prompts": "none",
    // Or the repository's own hooks and servers would start unasked.
    "setting-sources": "",
    settings: JSON.stringify({ hooks }),
    "mcp-config": JSON.stringify({ mcpServers }),
    tools: tools.join(),
    allowedTools: [...tools, ...listed].join(),
    "add-dir": turn.root,
    ...(Number.isFinite(allowance) && { "max-budget-usd": String(allowance) }),
  };
  const pairs = Object.entries(valued).flatMap(([name, value]) => [`--${name}`, value]);
  return ["-p", ...pairs, "--verbose", "--strict-mcp-config"];
}

function endingOf(exitCode: number | null, last: z.infer<typeof result> | undefined): Ending | undefined {
  if (last?.terminal_reason === "budget_exhausted") return { kind: "overspent" };
  if (last?.terminal_reason === "structured_output_retry_exhausted") return { kind: "answered", text: "" };
  if (exitCode !== 0 || !last || last.is_error || last.terminal_reason !== "completed") return undefined;
  return { kind: "answered", text: JSON.stringify(last.structured_output) ?? last.result ?? "" };
}

async function routeSubAgent(turn: Turn, input: unknown): Promise<object> {
  const { tool_input: asked } = spawning.parse(input);
  const choice = await turn.routeSubAgent?.(asked.description, asked.prompt);
  if (!choice) return {};
  // The tool takes only the families' names.
  const model = /haiku|sonnet|opus/.exec(choice.model)?.[0];
  const updatedInput = { ...asked, ...(model && { model }), effort: choice.effort };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } };
}
