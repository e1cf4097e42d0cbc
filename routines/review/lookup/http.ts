import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type * as z from "zod";
import { jsonIn, Outage, parseRetryAfter, type Registry, retryCall } from "../../../src/index.ts";
import { MOST_BYTES, unpack } from "./body.ts";

export const AT_ONCE = 64;
const SILENCE_MS = 30_000;
const MOST_REDIRECTS = 5;
const PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 5_000;
/** After this many failures with no answer at all, the rest are not tried. */
const DOWN_AFTER = 3 * AT_ONCE;

export type Server = Pick<Registry, "url" | "authorization" | "proxy" | "ca" | "insecure">;

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  /** As sent, and so perhaps compressed. */
  raw: Buffer;
}

interface Ask {
  headers?: Record<string, string>;
  json?: unknown;
}

/** Many requests to one server, over kept connections. Passing faults are retried, then thrown as an Outage. */
export class Client {
  readonly host: string;
  readonly #server: Server;
  readonly #limit = pLimit(AT_ONCE);
  readonly #agents = new Map<string, Promise<http.Agent>>();
  #resumeAt = 0;
  #failures = 0;
  #answered = false;
  #down: Outage | undefined;

  constructor(server: Server) {
    this.#server = server;
    this.host = new URL(server.url).host;
  }

  ask(path: string, ask: Ask = {}): Promise<Reply> {
    return retryCall(() => this.#limit(() => this.#attempt(new URL(path, this.#server.url), ask)));
  }

  /** An advisory service's answer. Any other than the expected one is an Outage. */
  async read<T>(path: string, schema: z.ZodType<T>, json?: unknown): Promise<T> {
    const { status, raw } = await this.ask(path, { json });
    if (status !== 200) throw new Outage(`${this.host} answered HTTP ${status}.`);
    const answer = schema.safeParse(jsonIn(unpack(raw).toString()));
    if (!answer.success) throw new Outage(`${this.host} answered with something other than advisories.`);
    return answer.data;
  }

  async close(): Promise<void> {
    this.#down = new Outage(`The look-ups at ${this.host} were stopped.`, { offline: true });
    for (const agent of this.#agents.values()) (await agent).destroy();
  }

  async #attempt(url: URL, ask: Ask): Promise<Reply> {
    while (!this.#down && Date.now() < this.#resumeAt) await sleep(this.#resumeAt - Date.now());
    if (this.#down) throw this.#down;
    const reply = await this.#follow(url, ask, MOST_REDIRECTS).catch((cause: Error) => {
      // It stays an outage, since a hotel's login page fails in the same way.
      const hint = /certificate/.test(cause.message) ? " If it has its own authority, set cafile in .npmrc." : "";
      const said = `${this.host} did not answer: ${cause.message || "no connection"}.${hint}`;
      throw this.#failed(new Outage(said, { cause }));
    });
    if (reply.status === 429) throw this.#backOff(reply);
    if (reply.status >= 500 && reply.status !== 501) {
      throw this.#failed(new Outage(`${this.host} answered HTTP ${reply.status}.`));
    }
    this.#answered = true;
    return reply;
  }

  #failed(outage: Outage): Outage {
    if (!this.#answered && ++this.#failures >= DOWN_AFTER) this.#down ??= outage;
    return outage;
  }

  /** Every request waits, not only the one that was refused, and fewer go at once afterwards. */
  #backOff(reply: Reply): Outage {
    const retryAfterMs = parseRetryAfter(reply.headers["retry-after"]) ?? PAUSE_MS;
    const outage = new Outage(`${this.host} asked for fewer requests (HTTP 429).`, { retryAfterMs });
    if (retryAfterMs > LONGEST_PAUSE_MS) this.#down = outage;
    if (Date.now() >= this.#resumeAt) this.#limit.concurrency = Math.ceil(this.#limit.concurrency / 4);
    this.#resumeAt = Math.max(this.#resumeAt, Date.now() + retryAfterMs);
    return outage;
  }

  async #follow(url: URL, ask: Ask, redirects: number): Promise<Reply> {
    const reply = await this.#send(url, ask);
    const next = reply.status >= 301 && reply.status <= 308 ? reply.headers.location : undefined;
    return next && redirects > 0 ? this.#follow(new URL(next, url), ask, redirects - 1) : reply;
  }

  async #send(url: URL, { headers, json }: Ask): Promise<Reply> {
    const { authorization, ca, insecure, url: home } = this.#server;
    const agent = await this.#agentFor(url.protocol);
    const body = json === undefined ? undefined : JSON.stringify(json);
    const settings = {
      agent,
      ca,
      ...(insecure && { rejectUnauthorized: false }),
      method: body ? "POST" : "GET",
      timeout: SILENCE_MS,
      headers: {
        accept: "application/json",
        "accept-encoding": "gzip",
        "user-agent": "sereno",
        ...(body && { "content-type": "application/json" }),
        // A redirect must not carry the token to another server.
        ...(authorization && url.origin === new URL(home).origin && { authorization }),
        ...headers,
      },
    };
    const { request } = url.protocol === "https:" ? await import("node:https") : http;
    return new Promise((resolve, reject) => {
      const sent = request(url, settings, (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on("data", (chunk: Buffer) => {
          size += chunk.length;
          if (size > MOST_BYTES) sent.destroy(new Error("the answer is too large"));
          chunks.push(chunk);
        });
        response.on("error", reject).on("end", () => {
          resolve({ status: response.statusCode ?? 0, headers: response.headers, raw: Buffer.concat(chunks) });
        });
      });
      sent.on("timeout", () => sent.destroy(new Error(`nothing came for ${SILENCE_MS / 1000} s`)));
      sent.on("error", reject).end(body);
    });
  }

  #agentFor(protocol: string): Promise<http.Agent> {
    const agent = this.#agents.get(protocol) ?? makeAgent(protocol === "https:", this.#server);
    this.#agents.set(protocol, agent);
    return agent;
  }
}

async function makeAgent(secure: boolean, { proxy, ca }: Server): Promise<http.Agent> {
  const settings = { keepAlive: true, ca };
  if (!proxy) return new (secure ? await import("node:https") : http).Agent(settings);
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy.ts");
  return secure ? new HttpsProxyAgent(proxy, settings) : new HttpProxyAgent(proxy, settings);
}
