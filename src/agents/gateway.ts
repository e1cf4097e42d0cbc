// An agent's one way out: a loopback port that adds the real credential, counts tokens, and serves MCP.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { asProblem } from "../base/problem.ts";
import type { Setup, Turn } from "./driver.ts";
import { send } from "./http.ts";
import type { Login } from "./login.ts";
import { McpServer } from "./mcp.ts";
import { reachOf } from "./reach.ts";
import { meterReply } from "./usage.ts";

/** Why the latest request to the model came to nothing. */
export type Refusal =
  | { kind: "overspent" }
  | { kind: "unreachable"; error: unknown }
  | { kind: "status"; status: number; headers: IncomingHttpHeaders; body: string };

export interface Gateway {
  host: string;
  /** Holds a secret of this turn's, since other programs on the machine can reach the port too. */
  url: string;
  refusal: Refusal | undefined;
}

export interface Services {
  login: Login;
  /** The only paths that reach the model's service. */
  paths: RegExp;
  hook?: (input: unknown) => Promise<object>;
}

const NOT_PASSED =
  /^(host|connection|keep-alive|content-length|transfer-encoding|expect|upgrade|accept-encoding|authorization|x-api-key)$/;

export async function withGateway<T>(
  setup: Setup,
  turn: Turn,
  services: Services,
  work: (gateway: Gateway) => Promise<T>,
): Promise<T> {
  const secret = randomBytes(16).toString("hex");
  const servers = new Map(
    Object.entries(setup.settings.mcp).map(([name, entry]) => [`/mcp/${name}`, new McpServer(entry, setup.home)]),
  );

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const [, given, path = "", query = ""] = /^\/(\w+)([^?]*)(.*)$/.exec(request.url ?? "") ?? [];
    if (given !== secret) return reply(response, 404);
    if (request.method !== "POST") return reply(response, 405);
    const mcp = servers.get(path);
    if (mcp) return mcp.handle(await json(request)).then((body) => reply(response, body ? 200 : 202, body));
    if (path === "/hook" && services.hook) return reply(response, 200, await services.hook(await json(request)));
    if (!services.paths.test(path)) return reply(response, 404);
    const url = services.login.url.replace(/\/$/, "") + path + query;
    return forward({ setup, turn, gateway, url, credentials: services.login.headers }, request, response);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const gateway: Gateway = { host, url: `http://${host}/${secret}`, refusal: undefined };
  try {
    return await work(gateway);
  } finally {
    server.close();
    server.closeAllConnections();
    for (const mcp of servers.values()) mcp.close();
  }
}

interface Passage {
  setup: Setup;
  turn: Turn;
  gateway: Gateway;
  url: string;
  credentials: Record<string, string>;
}

async function forward(
  { setup, turn, gateway, url, credentials }: Passage,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const asked = await json(request);
  const reach = reachOf(asked);
  if (reach) return refuse(response, 400, `sereno does not let the model's service reach out (${reach}).`);
  // As it was read here, so that the service cannot read it another way.
  const sent = JSON.stringify(asked);
  if (turn.allowance() <= 0) {
    gateway.refusal = { kind: "overspent" };
    return refuse(response, 400, "The money for this work is spent.");
  }
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  const options = { method: "POST", headers: { ...passed(request.headers), ...credentials }, body: sent };
  const answer = await send(url, { ...options, signal: gone.signal }).catch((error: unknown) => {
    if (!gone.signal.aborted) gateway.refusal = { kind: "unreachable", error };
    // The run waits out an outage with no process, which beats the agent's own retries.
    refuse(response, 502, asProblem(error).message);
  });
  if (!answer) return;
  const { statusCode: status, headers, body } = answer;
  response.writeHead(status, passed(headers));
  if (status >= 400) {
    const text = await body.text();
    gateway.refusal = { kind: "status", status, headers, body: text };
    return void response.end(text);
  }
  gateway.refusal = undefined;
  const meter = meterReply(setup.settings.price);
  const lines = createInterface({ input: body });
  const counting = async (): Promise<void> => {
    for await (const line of lines) {
      const more = meter(line);
      if (more > 0) turn.onSpend(more);
    }
  };
  await Promise.all([counting(), pipeline(body, response)]);
}

function passed(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED.test(name)));
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.setHeader("x-should-retry", "false");
  reply(response, status, { type: "error", error: { type: "api_error", message } });
}

function reply(response: ServerResponse, status: number, body?: object): void {
  response.writeHead(status, body && { "content-type": "application/json" }).end(body && JSON.stringify(body));
}
