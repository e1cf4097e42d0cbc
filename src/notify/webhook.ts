import { asProblem, Outage, Problem } from "../base/problem.ts";
import { parseRetryAfter, retryCall } from "../base/retry.ts";
import { scrubbedJson } from "../base/scrub.ts";

const TIMEOUT_MS = 10_000;

export interface WebhookBody {
  /** The same on a repeat, since a webhook cannot be asked whether it got the first. */
  id: string;
  kind: string;
  title: string;
  text: string;
  run: string | undefined;
}

export function postWebhook(url: string, body: WebhookBody): Promise<void> {
  const headers = { "content-type": "application/json", "idempotency-key": body.id };
  return request("webhook", url, { method: "POST", headers, body: scrubbedJson(body) });
}

/** Healthchecks style: the service raises the alarm when the pings stop, or at once on `/fail`. */
export function pingHeartbeat(url: string, isWell: boolean): Promise<void> {
  const address = new URL(url);
  if (!isWell) address.pathname = address.pathname.replace(/\/?$/, "/fail");
  return retryCall(() => request("heartbeat", address.href, {}));
}

async function request(key: string, url: string, init: RequestInit): Promise<void> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: unknown) => {
    throw new Outage(`The ${key} could not be reached: ${asProblem(error).message}`, { cause: error });
  });
  await response.body?.cancel();
  if (response.ok) return;
  const message = `The ${key} answered ${response.status}.`;
  if (response.status < 500 && response.status !== 429) throw new Problem(message, `Check \`${key}:\` in sereno.yaml.`);
  throw new Outage(message, { retryAfterMs: parseRetryAfter(response.headers.get("retry-after")) });
}
