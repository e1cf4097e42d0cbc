import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { build } from "esbuild";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";
import { repo as repoSchema } from "../../src/config/schema.ts";
import { Clone } from "../../src/workspace/clone.ts";
import { Workspace } from "../../src/workspace/workspace.ts";

export function tempDir() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "ws-")));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function git(cwd, ...args) {
  const identity = ["-c", "user.name=owner", "-c", "user.email=owner@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export function commit(root, files) {
  writeFiles(root, files);
  git(root, "add", "-A");
  git(root, "commit", "-q", "--allow-empty", "-m", "Work");
  return git(root, "rev-parse", "HEAD");
}

export function makeRepo(files = { "a.txt": "one\n" }, branch = "main") {
  const root = tempDir();
  git(root, "init", "-q", "--template=", "-b", branch);
  commit(root, files);
  return root;
}

/** Gives the repository a bare `origin` that holds its current branch. */
export function addRemote(source) {
  const remote = join(tempDir(), "project.git");
  git(source, "clone", "-q", "--bare", "--template=", source, remote);
  git(source, "remote", "add", "origin", remote);
  git(source, "fetch", "-q");
  return remote;
}

/** Every name and byte under a folder. */
export function fingerprint(root) {
  const hash = createHash("sha256");
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    hash.update(path).update(entry.isFile() ? readFileSync(path) : "");
  }
  return hash.digest("hex");
}

export function makeClone(source, settings = {}, auth = undefined, home = tempDir()) {
  const repo = repoSchema.parse({ name: "project", source, sandbox: "off", ...settings });
  return { home, repo, clone: new Clone(join(home, "repo"), repo, auth) };
}

export async function makeWorkspace(source, settings = {}, home = tempDir()) {
  const { repo, clone } = makeClone(source, settings, undefined, home);
  const start = await clone.start({ allowStale: false });
  const held = [];
  const options = {
    clone,
    repo,
    start,
    home,
    workDir: join(home, "work"),
    toolsDir: join(home, "tools"),
    cacheDir: join(home, "cache"),
    logDir: join(home, "logs"),
    withResource: (name, work) => {
      held.push(name);
      return work();
    },
    progress: () => {},
  };
  const workspace = new Workspace(options);
  onTestFinished(() => workspace.close());
  const records = [];
  const check = (commands, at = start.commit) => workspace.check("verify", at, (one) => records.push(one), commands);
  const show = async (change, path) => (await clone.snapshot(change.commit).read(path))?.toString();
  return { ...options, options, workspace, check, records, held, show };
}

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return server.address().port;
}

/** Starts a script that imports from src/workspace, as a process that can be killed or measured. */
export async function startScript(source, options = {}) {
  const outfile = join(tempDir(), "script.mjs");
  await build({
    stdin: { contents: source, resolveDir: join(import.meta.dirname, "../../src/workspace") },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    external: ["./tools.ts"],
    banner: {
      js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);',
    },
  });
  symlinkSync(join(import.meta.dirname, "../../node_modules"), join(dirname(outfile), "node_modules"));
  return (...args) => execa(process.execPath, [outfile, ...args], { reject: false, ...options });
}

/** A zombie counts as dead: in a container nothing may be there to reap it. */
export function isAlive(pid) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}

/** Serves the bare repositories in a folder over HTTP. `intercept` returns true once it has answered a request itself. */
export async function serveGit(root, intercept = () => false) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request);
    if (intercept(request, response)) return;
    const [path, query = ""] = request.url.split("?");
    const env = {
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "owner",
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      GIT_PROTOCOL: request.headers["git-protocol"],
    };
    const { stdout } = await execa("git", ["http-backend"], {
      env,
      input: await buffer(request),
      encoding: "latin1",
      stripFinalNewline: false,
      reject: false,
    });
    const [head] = stdout.split("\r\n\r\n");
    const headers = Object.fromEntries(head.split("\r\n").map((line) => line.split(": ")));
    response
      .writeHead(Number.parseInt(headers.Status ?? "200", 10), headers)
      .end(stdout.slice(head.length + 4), "latin1");
  });
  const port = await listen(server);
  return { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/project.git`, requests, server };
}

export function stubEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}
