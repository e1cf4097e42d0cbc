import { createInterface } from "node:readline";
import { execa } from "execa";
import * as z from "zod";
import { jsonIn } from "../base/lenient.ts";
import type { AgentSettings } from "../config/agent.ts";
import { envWithoutSecrets } from "../config/secrets.ts";

const id = z.union([z.string(), z.number()]);
const message = z.looseObject({
  id: id.optional(),
  method: z.string().optional(),
  params: z.looseObject({ name: z.string().optional() }).optional(),
  result: z.looseObject({ tools: z.array(z.looseObject({ name: z.string() })).optional() }).optional(),
});
type Message = z.infer<typeof message>;

const PASSED = /^(initialize|ping|tools\/list|notifications\/.+)$/;

/**
 * One of the owner's MCP servers. It runs outside the sandbox, so that the agent can neither read its credentials
 * nor start it another way, and only the listed tools get through.
 */
export class McpServer {
  readonly #tools: string[];
  readonly #waiting = new Map<number, (reply: Message | undefined) => void>();
  readonly #write: (line: string) => void;
  readonly close: () => void;
  #requests = 0;
  #hasEnded = false;

  constructor({ command, tools }: AgentSettings["mcp"][string], cwd: string) {
    this.#tools = tools;
    const child = execa("sh", ["-c", command], {
      cwd,
      env: envWithoutSecrets(),
      extendEnv: false,
      stderr: "ignore",
      buffer: false,
      reject: false,
    });
    this.#write = (line) => child.stdin.write(line);
    this.close = () => {
      child.stdin.end();
      child.kill();
    };
    createInterface({ input: child.stdout }).on("line", (line) => {
      const reply = message.safeParse(jsonIn(line)).data;
      if (reply && !reply.method) this.#waiting.get(Number(reply.id))?.(reply);
    });
    child.then(() => {
      this.#hasEnded = true;
      for (const resolve of this.#waiting.values()) resolve(undefined);
    });
  }

  /** The reply to one JSON-RPC message, or undefined for a notification. */
  async handle(body: unknown): Promise<object | undefined> {
    const request = message.parse(body);
    const { method = "", params } = request;
    const isAllowed = PASSED.test(method) || (method === "tools/call" && this.#tools.includes(params?.name ?? ""));
    if (request.id === undefined) {
      if (isAllowed) this.#write(`${JSON.stringify(request)}\n`);
      return undefined;
    }
    const refusal = (text: string): object => ({
      jsonrpc: "2.0",
      id: request.id,
      error: { code: -32601, message: text },
    });
    if (!isAllowed) return refusal("The owner has not listed that.");
    const reply = this.#hasEnded ? undefined : await this.#ask(request);
    if (!reply) return refusal("The server has ended.");
    if (reply.result?.tools) reply.result.tools = reply.result.tools.filter(({ name }) => this.#tools.includes(name));
    return { ...reply, id: request.id };
  }

  /** Under an id of our own, since an agent and its sub-agents may use the same ones. */
  #ask(request: Message): Promise<Message | undefined> {
    const own = ++this.#requests;
    this.#write(`${JSON.stringify({ ...request, id: own })}\n`);
    return new Promise<Message | undefined>((resolve) => this.#waiting.set(own, resolve)).finally(() =>
      this.#waiting.delete(own),
    );
  }
}
