import { join } from "node:path";
import { stringify } from "smol-toml";
import * as z from "zod";
import { failingLines } from "../workspace/failure.ts";
import { writeInside } from "../workspace/paths.ts";
import { type Driver, type Setup, type Turn, type TurnResult, wholePrompt } from "./driver.ts";
import { hasSession, runWithEvents } from "./events.ts";
import { endingOfFailure } from "./failure.ts";
import { type Gateway, withGateway } from "./gateway.ts";
import { codexLogin, findProgram, type Login } from "./login.ts";

const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.uuid() }),
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);
const objectSchema = z.looseObject({
  type: z.literal("object"),
  properties: z.record(z.string(), z.unknown()),
  required: z.array(z.string()).default([]),
});

export function codexDriver(setup: Setup): Driver {
  const program = findProgram(setup, "codex", "@openai/codex");
  const { kind } = codexLogin(setup);

  async function work(turn: Turn, login: Login, gateway: Gateway): Promise<TurnResult> {
    await writeInside(turn.folder, "config.toml", stringify(configOf(setup, turn, gateway)));
    await writeInside(turn.folder, "schema.json", JSON.stringify(turn.schema, strictly));
    const session = (await hasSession(join(turn.folder, "sessions"), turn.session)) ? turn.session : undefined;
    // Its own sandbox cannot start inside ours, and is all there is without it.
    const access = turn.isConfined ? "danger-full-access" : turn.isReadOnly ? "read-only" : "workspace-write";
    const flags = ["--json", "-s", access, "-m", turn.model, "--output-schema", join(turn.folder, "schema.json")];
    const options = {
      argv: [program.file, "exec", ...flags, ...(session ? ["resume", session] : []), "-"],
      input: (session && turn.note) || wholePrompt(turn),
      hosts: [gateway.host],
      read: program.read,
      env: { CODEX_HOME: turn.folder },
    };
    const heard = { text: "", isComplete: false, error: "" };
    const { exitCode, output } = await runWithEvents(turn, options, event, (next) => {
      if (next.type === "thread.started") turn.onSession(next.thread_id);
      else if (next.type === "item.completed") heard.text = next.item.text;
      else if (next.type === "turn.failed") heard.error = next.error.message;
      else heard.isComplete = true;
    });
    // Codex reports tokens, and never a cost.
    if (exitCode === 0 && heard.isComplete) return { ending: { kind: "answered", text: heard.text }, cost: null };
    return {
      ending: endingOfFailure("Codex", login, gateway.refusal, heard.error || failingLines(output)),
      cost: null,
    };
  }

  return {
    name: "codex",
    about: `${program.file}, ${kind}`,
    models: { small: "gpt-6-luna", middle: "gpt-6.2-sol", large: "gpt-6.3-astra" },
    take(turn) {
      const login = codexLogin(setup);
      const services = { login, paths: /^\/responses(\/compact)?$/ };
      return withGateway(setup, turn, services, (gateway) => work(turn, login, gateway));
    },
  };
}

function configOf({ settings: { mcp } }: Setup, turn: Turn, { url }: Gateway): object {
  const servers = Object.keys(mcp).map((name) => [
    name,
    { url: `${url}/mcp/${name}`, default_tools_approval_mode: "approve" },
  ]);
  return {
    model_provider: "sereno",
    model_providers: {
      sereno: { name: "sereno", base_url: url, wire_api: "responses", request_max_retries: 2, stream_max_retries: 1 },
    },
    model_reasoning_effort: turn.effort === "max" ? "xhigh" : turn.effort,
    approval_policy: "never",
    // The prompt has the start commit's rules. The worktree's may be a worker's words to its reviewer.
    project_doc_max_bytes: 0,
    web_search: "disabled",
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
    // Its sub-agents cannot be routed, so it starts none.
    features: { plugins: false, apps: false, multi_agent: false },
    mcp_servers: Object.fromEntries(servers),
  };
}

/** The service wants every key required, no other keys, and no defaults. An optional key may be null instead. */
function strictly(_key: string, value: unknown): unknown {
  const object = objectSchema.safeParse(value).data;
  if (!object) return value;
  const properties = Object.entries(object.properties).map(([name, schema]) => {
    const { default: _, ...rest } = z.looseObject({}).parse(schema);
    return [name, object.required.includes(name) ? rest : { anyOf: [rest, { type: "null" }] }];
  });
  const required = Object.keys(object.properties);
  return { ...object, properties: Object.fromEntries(properties), required, additionalProperties: false };
}
