// A scripted model that speaks both Anthropic's Messages API and OpenAI's Responses API.
import { type Call, json, type Reply } from "./faults.ts";
import { startServer } from "./server.ts";

/** One reply. `tokens` is its input count; the output count is a tenth of that. */
export type Move = (
  | { bash: string }
  | { tool: string; input: object; namespace?: string }
  | { answer: object }
  | { text: string }
) & {
  tokens?: number;
};

/** The first script whose `when` is in the request plays: its nth move answers a conversation that has had n tool calls. */
export interface Script {
  when: string;
  /** The last move repeats. */
  moves: Move[];
}

export async function startModel(scripts: Script[] = []) {
  let replies = 0;
  const { origin, controls, close } = await startServer((call) => {
    const isClaude = call.route === "POST /v1/messages";
    if (!isClaude && call.route !== "POST /v1/responses") return json({}, 404);
    const had = call.text.match(/"type":"(tool_use|function_call)"/g)?.length ?? 0;
    const script = scripts.find(({ when }) => call.text.includes(JSON.stringify(when).slice(1, -1)));
    const move = script?.moves[Math.min(had, script.moves.length - 1)];
    if (!move)
      return json({ type: "error", error: { type: "invalid_request_error", message: "No script fits." } }, 400);
    replies += 1;
    return stream((isClaude ? messages : responses)(move, call, replies));
  });
  return { url: origin, scripts, ...controls, close };
}

function stream(events: { type: string; [key: string]: unknown }[]): Reply {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return { status: 200, headers: { "content-type": "text/event-stream" }, body };
}

function messages(move: Move, { args: { model } }: Call, id: number) {
  const { tokens = 1000 } = move;
  const use =
    ("bash" in move && { tool: "Bash", input: { command: move.bash } }) ||
    ("answer" in move && { tool: "StructuredOutput", input: move.answer }) ||
    ("tool" in move && move);
  const block = use ? { type: "tool_use", id: `toolu_${id}`, name: use.tool, input: {} } : { type: "text", text: "" };
  const delta = use
    ? { type: "input_json_delta", partial_json: JSON.stringify(use.input) }
    : { type: "text_delta", text: "text" in move && move.text };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], stop_reason: null };
  return [
    { type: "message_start", message: { ...message, usage: { input_tokens: tokens, output_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: use ? "tool_use" : "end_turn" },
      usage: { output_tokens: tokens / 10 },
    },
    { type: "message_stop" },
  ];
}

function responses(move: Move, _call: Call, id: number) {
  const { tokens = 1000 } = move;
  const use: { tool: string; input: object; namespace?: string } | false =
    ("bash" in move && { tool: "exec_command", input: { cmd: move.bash, yield_time_ms: 30_000 } }) ||
    ("tool" in move && move);
  const text = "text" in move ? move.text : JSON.stringify("answer" in move && move.answer);
  const item = use
    ? {
        type: "function_call",
        call_id: `call_${id}`,
        name: use.tool,
        namespace: use.namespace,
        arguments: JSON.stringify(use.input),
      }
    : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text }] };
  const usage = { input_tokens: tokens, output_tokens: tokens / 10, total_tokens: tokens * 1.1 };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", item },
    {
      type: "response.completed",
      response: { id: `resp_${id}`, usage: { ...usage, total_tokens: Math.round(usage.total_tokens) } },
    },
  ];
}
