import type { Setup } from "../../agents/driver.ts";
import { send } from "../../agents/http.ts";
import { claudeLogin, codexLogin, type Login, loginProblem } from "../../agents/login.ts";
import { asProblem, Problem } from "../../base/problem.ts";
import { clip } from "../../base/text.ts";

const TIMEOUT_MS = 20_000;

/**
 * Sends the login where the agent's requests will go, with a request that names no model and so can cost nothing.
 * A service judges the login before the request: "bad request" means that it got in. Gives the host that took it.
 */
export async function tryLogin(setup: Setup): Promise<string> {
  const { login, path, headers } = requestOf(setup);
  const { host } = new URL(login.url);
  const { statusCode, body } = await send(login.url.replace(/\/$/, "") + path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers, ...login.headers },
    body: "{}",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: unknown) => {
    const remedy = "Check the network, the service's proxy, and `agent.apiUrl` in sereno.yaml.";
    throw new Problem(`${host} could not be reached: ${asProblem(error).message}`, remedy);
  });
  const said = `${statusCode}: ${clip(await body.text(), 200)}`;
  if (statusCode === 400 || statusCode === 422) return host;
  if (statusCode === 401 || statusCode === 403)
    throw loginProblem(`${host} refused the ${login.kind === "key" ? "key" : "login"}, with ${said}`, login.remedy);
  const remedy = statusCode === 429 || statusCode >= 500 ? "Try again later." : "Check `agent.apiUrl` in sereno.yaml.";
  throw new Problem(`${host} did not say whether it takes the login. It answered ${said}`, remedy);
}

function requestOf(setup: Setup): { login: Login; path: string; headers: Record<string, string> } {
  if (setup.settings.use === "codex") return { login: codexLogin(setup), path: "/responses", headers: {} };
  const login = claudeLogin(setup);
  // Claude Code adds these to its own requests.
  const beta = login.kind === "subscription" && { "anthropic-beta": "oauth-2025-04-20" };
  return { login, path: "/v1/messages", headers: { "anthropic-version": "2023-06-01", ...beta } };
}
