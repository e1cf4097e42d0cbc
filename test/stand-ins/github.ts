import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveApi, serveLog } from "./github/api.ts";
import { Bare } from "./github/git.ts";
import { Hub, OWNER, Repo } from "./github/model.ts";
import { handleOf } from "./github/people.ts";
import { API } from "./github/shapes.ts";
import { serveGit } from "./github/smart-http.ts";
import { startServer } from "./server.ts";

export type { Issue, Pull } from "./github/records.ts";
export type GitHubStandIn = Awaited<ReturnType<typeof startGitHub>>;
export type GitHubRepo = ReturnType<typeof handleOf>;

/** GitHub's REST API and git over HTTP on one port, laid out as on Enterprise Server. */
export async function startGitHub({ scopes = ["repo", "workflow"] } = {}) {
  const hub = new Hub();
  const root = await mkdtemp(join(tmpdir(), "sereno-github-"));
  const { origin, controls, close } = await startServer(
    (call) => {
      if (call.path.startsWith("/logs/")) return serveLog(hub, call);
      return call.path.startsWith("/api/") ? serveApi(hub, call, scopes) : serveGit(hub, call);
    },
    (method, path) => `${method} ${path.replace(/^\/api(\/v3)?(?=\/)/, "")}`,
  );
  hub.origin = origin;

  function tokenFor(login: string): string {
    const token = `stand-in-token-${hub.nextId()}`;
    hub.tokens.set(token, login);
    return token;
  }
  const token = tokenFor(OWNER);

  return {
    origin,
    apiUrl: origin + API,
    token,
    login: OWNER,
    tokenFor,
    ...controls,
    get clockOffset(): number {
      return hub.clockOffset;
    },
    set clockOffset(ms: number) {
      hub.clockOffset = ms;
    },
    async addRepo(name: string, fromDir?: string, options: { private?: boolean } = {}): Promise<GitHubRepo> {
      const repo = new Repo(hub, name, new Bare(join(root, `${name}.git`)));
      await mkdir(repo.git.dir, { recursive: true });
      repo.defaultBranch = await repo.git.create(fromDir);
      repo.private = options.private ?? false;
      hub.repos.set(name.toLowerCase(), repo);
      return handleOf(repo);
    },
    revoke(revoked = token): () => void {
      const login = hub.tokens.get(revoked) ?? OWNER;
      hub.tokens.delete(revoked);
      return () => void hub.tokens.set(revoked, login);
    },
    async close(): Promise<void> {
      await close();
      await hub.inTurn(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));
    },
  };
}
