// Tokens, routing and conditional requests.
import { createHash } from "node:crypto";
import { type Call, json, type Reply } from "../faults.ts";
import { answerGraphql } from "./graphql.ts";
import { issueRoutes } from "./issue-routes.ts";
import type { Hub } from "./model.ts";
import { pullRoutes } from "./pull-routes.ts";
import { ApiError, found } from "./records.ts";
import { repoRoutes } from "./repo-routes.ts";
import type { Ask } from "./routing.ts";
import { all, userJson } from "./shapes.ts";

const routes = Object.entries({ ...repoRoutes, ...issueRoutes, ...pullRoutes }).map(([route, handle]) => ({
  pattern: new RegExp(`^${route.replace(/:(\w+)/g, (_, name) => `(?<${name}>${name === "name" ? ".+" : "\\d+"})`)}$`),
  handle,
}));

export async function serveApi(hub: Hub, call: Call, scopes: string[]): Promise<Reply> {
  const reply = await hub
    .inTurn(() => dispatch(hub, call))
    .catch((error) => {
      if (!(error instanceof ApiError)) throw error;
      const { message, errors, status } = error;
      return json({ message, errors, status: String(status), documentation_url: `${hub.origin}/docs` }, status);
    });
  const headers = { ...reply.headers, ...(reply.status !== 401 && { "x-oauth-scopes": scopes.join(", ") }) };
  if (call.method !== "GET" || reply.status !== 200) return { ...reply, headers };
  const etag = `W/"${createHash("sha1")
    .update(reply.body ?? "")
    .digest("hex")}"`;
  if (call.headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...headers, etag } };
}

/** Where a request for a job's log is sent on to. */
export function serveLog(hub: Hub, { path }: Call): Reply {
  const job = [...hub.repos.values()].flatMap(({ checks }) => checks).find(({ id }) => path === `/logs/${id}`);
  return { status: job ? 200 : 404, headers: { "content-type": "text/plain" }, body: job?.log };
}

async function dispatch(hub: Hub, call: Call): Promise<Reply> {
  const { authorization } = call.headers;
  const login = hub.tokens.get(authorization?.replace(/^(token|bearer) /i, "") ?? "");
  if (!login) throw new ApiError(401, authorization ? "Bad credentials" : "Requires authentication");
  if (call.route === "POST /graphql") return json(answerGraphql(hub, call, login));
  if (call.route === "GET /user") {
    return json({
      ...userJson(hub, login),
      ...all("name bio blog company email hireable location", null),
      ...all("followers following public_gists public_repos", 0),
      ...all("created_at updated_at", "2020-01-01T00:00:00Z"),
    });
  }
  const [, name = "", rest = ""] = call.route.match(/^\w+ \/repos\/([^/]+\/[^/]+)(.*)$/) ?? [];
  const repo = found(hub.repos.get(name.toLowerCase()));
  const route = `${call.method} ${decodeURIComponent(rest)}`;
  const match = routes.find(({ pattern }) => pattern.test(route));
  if (!match || repo.permissionOf(login) === "none") throw new ApiError(404, "Not Found");
  if (rest.startsWith("/pulls")) await repo.followBranches();
  return match.handle({ repo, login, call, params: route.match(match.pattern)?.groups as Ask["params"] });
}
