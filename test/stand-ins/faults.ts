// How every stand-in fails, logs its requests and lets a test step in around each one.
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface Call {
  /** What faults match on: a Slack method, or "METHOD /path". */
  route: string;
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
  /** The fields of a JSON or form body. */
  args: Record<string, unknown>;
  /** Set once an answer is ready, even one that is then lost. */
  status?: number;
  answer?: Reply["body"];
  fault?: Fault;
}
export interface Reply {
  status: number;
  headers?: Record<string, string | number>;
  body?: string | Buffer;
}
export type Fault =
  | "down"
  | "hang"
  | "cut"
  | "html"
  | "lost"
  | { slow: number }
  | { retryAfter: number }
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { error: string };
export interface Rule {
  on: string | RegExp | ((call: Call) => boolean);
  /** Default: until cleared. */
  times?: number;
  /** Matching requests to let through first. */
  skip?: number;
  fault: Fault;
}
type Hook = (call: Call) => unknown;
export type Answer = (call: Call) => Reply | Promise<Reply>;

export function json(value: unknown, status = 200, headers: Reply["headers"] = {}): Reply {
  const body = JSON.stringify(value);
  return { status, headers: { "content-type": "application/json; charset=utf-8", ...headers }, body };
}

/** `controls` is the test's side; `relay` serves one request through the faults and hooks. */
export function createFaults(routeOf = (method: string, path: string): string => `${method} ${path}`) {
  const rules = new Set<Required<Rule>>();
  const requests: Call[] = [];
  const hooks = { before: new Set<Hook>(), after: new Set<Hook>() };

  function takeFault(call: Call): Fault | undefined {
    for (const rule of rules) {
      if (rule.times <= 0 || !matches(rule.on, call) || rule.skip-- > 0) continue;
      rule.times -= 1;
      return rule.fault;
    }
  }

  async function relay(request: IncomingMessage, response: ServerResponse, answer: Answer): Promise<void> {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return; // The client died while sending.
    const call = readCall(request, body, routeOf);
    requests.push(call);
    for (const hook of hooks.before) if ((await hook(call)) === "drop") return void request.socket.destroy();
    const fault = takeFault(call);
    call.fault = fault;
    if (fault === "hang") return;
    if (fault === "down") return void request.socket.resetAndDestroy();
    if (typeof fault === "object" && "slow" in fault) await sleep(fault.slow, undefined, { ref: false });
    const reply = refusal(fault) ?? (await answer(call));
    Object.assign(call, { status: reply.status, answer: reply.body });
    for (const hook of hooks.after) if ((await hook(call)) === "drop") return void request.socket.destroy();
    if (fault === "lost") return void request.socket.destroy();
    const bytes = Buffer.from(reply.body ?? "");
    response.writeHead(reply.status, { ...reply.headers, "content-length": bytes.length });
    if (fault === "cut") response.write(bytes.subarray(0, bytes.length >> 1), () => request.socket.destroy());
    else response.end(bytes);
  }

  const controls = {
    faults: {
      add: (rule: Rule) => enlist(rules, { ...rule, times: rule.times ?? Infinity, skip: rule.skip ?? 0 }),
      clear: () => rules.clear(),
    },
    requests,
    requestsTo: (on: Rule["on"]) => requests.filter((call) => matches(on, call)),
    before: (hook: Hook) => enlist(hooks.before, hook),
    after: (hook: Hook) => enlist(hooks.after, hook),
  };
  return { controls, relay };
}

function enlist<T>(set: Set<T>, item: T): () => void {
  set.add(item);
  return () => void set.delete(item);
}

function matches(on: Rule["on"], call: Call): boolean {
  if (typeof on === "function") return on(call);
  if (typeof on !== "string") return on.test(call.route);
  const pattern = on.replace(/\*\*|\*|\{\w+\}|\W/g, (part) => {
    if (part === "**") return ".*";
    return part === "*" || part.length > 1 ? "[^/]*" : `\\${part}`;
  });
  return on === "*" || new RegExp(`^${pattern}$`).test(call.route);
}

/** The answer of a fault that keeps the request from reaching the service. */
function refusal(fault: Fault | undefined): Reply | undefined {
  if (fault === "html") {
    return { status: 200, headers: { "content-type": "text/html" }, body: "<html><h1>Sign in to Wi-Fi</h1></html>" };
  }
  if (typeof fault !== "object" || "slow" in fault) return undefined;
  if ("error" in fault) return json({ ok: false, error: fault.error });
  if ("status" in fault) return json(fault.body ?? { message: `HTTP ${fault.status}` }, fault.status, fault.headers);
  const limited = { ok: false, error: "ratelimited", message: "You have exceeded a secondary rate limit." };
  return json(limited, 429, { "retry-after": fault.retryAfter });
}

function readCall(request: IncomingMessage, body: Buffer, routeOf: (method: string, path: string) => string): Call {
  const { method = "GET", headers } = request;
  const url = new URL(`http://127.0.0.1${request.url}`);
  const text = body.toString();
  const query = Object.fromEntries(url.searchParams);
  const args = readArgs(text, headers["content-type"] ?? "");
  return { route: routeOf(method, url.pathname), method, path: url.pathname, query, headers, body, text, args };
}

function readArgs(text: string, type: string): Call["args"] {
  if (type.includes("x-www-form-urlencoded")) return Object.fromEntries(new URLSearchParams(text));
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
