import { execa } from "execa";
import type { Call, Reply } from "../faults.ts";
import { gitEnv } from "./git.ts";
import type { Hub } from "./model.ts";

/** Fetch and push through git's own server. A push, or any use of a private repository, needs a token. */
export async function serveGit(hub: Hub, call: Call): Promise<Reply> {
  const [, name = "", rest] = call.path.match(/^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-\w+-pack)$/) ?? [];
  const repo = hub.repos.get(name.toLowerCase());
  const { authorization = "" } = call.headers;
  const [first, second] = Buffer.from(authorization.replace(/^basic /i, ""), "base64")
    .toString()
    .split(":");
  const login = hub.tokens.get(second || first || "");
  const isPush = rest === "/git-receive-pack" || call.query.service === "git-receive-pack";
  if (!login && (authorization || isPush || !repo || repo.private)) {
    return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body: "Invalid username or token." };
  }
  if (!repo || repo.permissionOf(login ?? "") === "none") return { status: 404, body: "Repository not found." };
  if (isPush && !repo.canWrite(login ?? "")) return { status: 403, body: `Permission to ${name}.git denied.` };

  const env = {
    ...gitEnv,
    GIT_PROJECT_ROOT: repo.git.dir,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: rest,
    REQUEST_METHOD: call.method,
    QUERY_STRING: String(new URLSearchParams(call.query)),
    CONTENT_TYPE: call.headers["content-type"],
    CONTENT_LENGTH: String(call.body.length),
    HTTP_CONTENT_ENCODING: call.headers["content-encoding"],
    HTTP_GIT_PROTOCOL: call.headers["git-protocol"] as string | undefined,
    REMOTE_USER: login,
  };
  const options = { env, extendEnv: false, input: call.body, stripFinalNewline: false, reject: false };
  const output = Buffer.from((await execa("git", ["http-backend"], { ...options, encoding: "buffer" })).stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().toLowerCase().split("\r\n");
  const { status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  if (rest === "/git-receive-pack") await hub.inTurn(() => repo.followBranches());
  return { status: Number.parseInt(status, 10), headers, body: output.subarray(end + 4) };
}
