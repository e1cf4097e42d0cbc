import { json } from "../faults.ts";
import { MERGE_METHODS } from "./merging.ts";
import type { Repo } from "./model.ts";
import { ApiError, found, isRunning, type Rules, type Signal } from "./records.ts";
import { type Ask, paged, type Routes } from "./routing.ts";
import { all, apiOf, ids, links, pageOf, repoJson, userJson } from "./shapes.ts";

async function shaOf({ repo, params }: Ask): Promise<string> {
  const sha = await repo.git.resolve(params.name);
  if (!sha) throw new ApiError(422, `No commit found for SHA: ${params.name}`);
  return sha;
}

async function commitJson(repo: Repo, sha: string): Promise<object> {
  const fields = await repo.git.run(["log", "-1", "--format=%T%x00%P%x00%an%x00%ae%x00%aI%x00%B", sha]);
  const [tree = "", parents = "", name, email, date, message] = fields.split("\0");
  const pointer = (to: string) => ({ sha: to, url: apiOf(repo, `/commits/${to}`) });
  const { url } = pointer(sha);
  return {
    ...{ sha, url, node_id: `C_${sha}`, ...links(url, "html comments"), author: null, committer: null },
    commit: { url, message, tree: pointer(tree), comment_count: 0, ...all("author committer", { name, email, date }) },
    parents: parents.split(" ").filter(Boolean).map(pointer),
  };
}

function actionsJson(repo: Repo): object {
  return {
    ...{ ...ids(1), slug: "github-actions", name: "GitHub Actions", owner: userJson(repo.hub, "github") },
    ...{ description: null, permissions: {}, events: [], ...links(`${repo.hub.origin}/apps`, "external html") },
    ...all("created_at updated_at", repo.createdAt),
  };
}

function checkJson(repo: Repo, check: Signal): object {
  const { id, sha, name, state, text, log, at } = check;
  const [url, page] = [apiOf(repo, `/check-runs/${id}`), pageOf(repo, `/runs/${id}`)];
  return {
    ...{ ...ids(id), name, head_sha: sha, url, html_url: page, details_url: page, started_at: at },
    ...(isRunning(check)
      ? { status: state, conclusion: null, completed_at: null }
      : { status: "completed", conclusion: state, completed_at: at }),
    ...{ ...all("external_id check_suite", null), app: log ? actionsJson(repo) : null, pull_requests: [] },
    output: {
      title: text ? name : null,
      summary: text ?? null,
      text: null,
      annotations_count: 0,
      ...links(url, "annotations"),
    },
  };
}

function statusJson(repo: Repo, { id, sha, name, state, text, at }: Signal): object {
  return {
    ...{ ...ids(id), context: name, state, description: text ?? null, url: apiOf(repo, `/statuses/${sha}`) },
    ...{ ...all("target_url avatar_url", null), ...all("created_at updated_at", at) },
  };
}

function rulesJson({ checks, strict = false, approvals, methods }: Rules): object[] {
  const required_status_checks = checks?.map((context) => ({ context }));
  const forChecks = { required_status_checks, strict_required_status_checks_policy: strict };
  const forReviews = {
    required_approving_review_count: approvals ?? 0,
    allowed_merge_methods: methods ?? MERGE_METHODS,
    ...all("dismiss_stale_reviews_on_push require_code_owner_review", false),
    ...all("require_last_push_approval required_review_thread_resolution", false),
  };
  return [
    ...(checks ? [{ type: "required_status_checks", parameters: forChecks }] : []),
    ...(approvals || methods ? [{ type: "pull_request", parameters: forReviews }] : []),
  ];
}

export const repoRoutes: Routes = {
  "GET "({ repo, login }) {
    const methods = repo.rules.get(repo.defaultBranch)?.methods ?? MERGE_METHODS;
    return json({
      ...repoJson(repo),
      permissions: { admin: repo.permissionOf(login) === "admin", push: repo.canWrite(login), pull: true },
      allow_merge_commit: methods.includes("merge"),
      allow_squash_merge: methods.includes("squash"),
      allow_rebase_merge: methods.includes("rebase"),
    });
  },
  "GET /collaborators/:name/permission"({ repo, params: { name } }) {
    const permission = repo.permissionOf(name);
    return json({ permission, role_name: permission, user: { ...userJson(repo.hub, name), role_name: permission } });
  },
  "GET /assignees/:name": ({ repo, params }) =>
    repo.canWrite(params.name) ? { status: 204 } : json({ message: "Not Found" }, 404),

  async "GET /commits/:name/check-runs"(ask) {
    const sha = await shaOf(ask);
    const checks = ask.repo.checks.filter((check) => check.sha === sha);
    const wrap = (check_runs: unknown[]) => ({ total_count: checks.length, check_runs });
    return paged(ask, checks, (check) => checkJson(ask.repo, check), wrap);
  },
  async "GET /commits/:name/status"(ask) {
    const [{ repo }, sha] = [ask, await shaOf(ask)];
    const statuses = repo.statuses.filter((status) => status.sha === sha);
    const unfailed = statuses.length === 0 || statuses.some(isRunning) ? "pending" : "success";
    const state = statuses.some((status) => ["failure", "error"].includes(status.state)) ? "failure" : unfailed;
    const commit_url = apiOf(repo, `/commits/${sha}`);
    const head = {
      state,
      sha,
      total_count: statuses.length,
      repository: repoJson(repo),
      commit_url,
      url: `${commit_url}/status`,
    };
    return paged(
      ask,
      statuses,
      (status) => statusJson(repo, status),
      (page) => ({ ...head, statuses: page }),
    );
  },
  "GET /actions/jobs/:id/logs"({ repo, params }) {
    found(repo.checks.find(({ id }) => id === Number(params.id))?.log);
    return { status: 302, headers: { location: `${repo.hub.origin}/logs/${params.id}` } };
  },
  "GET /commits/:name": async (ask) => json(await commitJson(ask.repo, await shaOf(ask))),

  "GET /rules/branches/:name"({ repo, params }) {
    const rules = repo.rules.get(params.name);
    return json(rules && !rules.classic ? rulesJson(rules) : []);
  },
  "GET /branches": async (ask) =>
    paged(ask, [...(await ask.repo.git.branches())], ([name, sha]) => ({
      name,
      commit: { sha, url: apiOf(ask.repo, `/commits/${sha}`) },
      protected: ask.repo.rules.has(name),
    })),
  async "GET /branches/:name"({ repo, params: { name } }) {
    const sha = found((await repo.git.branches()).get(name), "Branch not found");
    const { classic = false, checks = [] } = repo.rules.get(name) ?? {};
    const contexts = classic ? checks : [];
    const required_status_checks = { contexts, checks: contexts.map((context) => ({ context, app_id: null })) };
    const url = apiOf(repo, `/branches/${name}`);
    return json({
      ...{ name, commit: await commitJson(repo, sha), _links: { self: url, html: pageOf(repo, `/tree/${name}`) } },
      ...{ protected: repo.rules.has(name), protection: { enabled: classic, required_status_checks } },
      ...links(url, "protection"),
    });
  },
  async "GET /git/ref/:name"({ repo, params }) {
    const ref = `refs/${params.name}`;
    const sha = found(await repo.git.resolve(ref));
    const object = { type: "commit", sha, url: apiOf(repo, `/git/commits/${sha}`) };
    return json({ ref, node_id: `R_${sha}`, url: apiOf(repo, `/git/${ref}`), object });
  },
};
