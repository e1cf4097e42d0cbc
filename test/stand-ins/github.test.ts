import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { gitEnv } from "./github/git.ts";
import { type GitHubRepo, type GitHubStandIn, startGitHub } from "./github.ts";
import { loadChecker } from "./openapi/check.ts";

const check = await loadChecker();
const at = { owner: "owner", repo: "notes" };
let github: GitHubStandIn;
let repo: GitHubRepo;
let octokit: Octokit;

beforeEach(async () => {
  github = await startGitHub();
  repo = await github.addRepo("owner/notes");
  octokit = new Octokit({
    auth: github.token,
    baseUrl: github.apiUrl,
    log: { ...console, debug() {}, info() {}, error() {} },
  });
});
afterEach(() => github.close());

/** Calls the API, and holds the reply to its status and to GitHub's own schema. */
async function api(route, fields = {}, status = 200) {
  const operation = route.replace(" ", " /repos/{owner}/{repo}");
  const reply = await octokit.request(operation, { ...at, ...fields }).catch((error) => error.response);
  expect([route, reply.status]).toEqual([route, status]);
  expect(check(operation, status, reply.data)).toEqual([]);
  return reply.data;
}

test("the checker notices a missing field", async () => {
  const { data, headers } = await octokit.users.getAuthenticated();
  expect([check("GET /user", 200, data), headers["x-oauth-scopes"]]).toEqual([[], "repo, workflow"]);
  expect(check("GET /user", 200, { ...data, login: undefined }).join()).toContain("login");
  github.revoke();
  await expect(octokit.users.getAuthenticated()).rejects.toMatchObject({ status: 401 });
});

test("git clones without a token, and pushes only with one that may write", async () => {
  const dir = await mkdtemp(join(tmpdir(), "sereno-clone-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  await writeFile(join(dir, "a.txt"), "a\n");
  const plain = await github.addRepo("owner/plain", dir);
  const git = (...args) =>
    execa("git", args, { cwd: dir, extendEnv: false, env: { ...gitEnv, GIT_TERMINAL_PROMPT: "0" } });
  await git("clone", plain.gitUrl, "clone");
  await git("-C", "clone", "commit", "--allow-empty", "-m", "More");
  const push = (token) =>
    git(
      "-C",
      "clone",
      "-c",
      `http.extraheader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
      "push",
      "origin",
      "HEAD:more",
    );
  await expect(push("wrong")).rejects.toThrow("could not read Username");
  await expect(push(github.tokenFor("outsider"))).rejects.toThrow("403");
  github.faults.add({ on: "POST /**/git-receive-pack", times: 1, fault: "lost" });
  await expect(push(github.token)).rejects.toThrow();
  expect((await plain.branches()).more).toBe((await git("-C", "clone", "rev-parse", "HEAD")).stdout);
  await push(github.token);
  const copy = await github.addRepo("owner/copy", join(dir, "clone"), { private: true });
  expect(await copy.git("show", "main:a.txt")).toBe("a");
  await expect(git("ls-remote", copy.gitUrl)).rejects.toThrow("could not read Username");
});

test.each(["merge", "squash", "rebase"])("a pull request opens once and lands by %s", async (merge_method) => {
  const issue = repo.addIssue();
  const fields = { title: "Add a", head: "fix/a", base: "main", body: "Closes #1" };
  expect((await api("POST /pulls", fields, 422)).errors[0].field).toBe("head");
  const old = await repo.commit("fix/a", { "a.txt": "a\n" });
  const { number: pull_number } = await api("POST /pulls", fields, 201);
  expect((await api("POST /pulls", fields, 422)).errors[0].message).toMatch(/^A pull request already exists/);
  expect(await api("GET /pulls", { head: "owner:other" })).toHaveLength(0);
  expect(await api("GET /pulls", { head: "other" })).toHaveLength(1);

  const sha = await repo.commit("fix/a", { "README.md": null });
  await repo.commit("main", { "b.txt": "b\n" });
  repo.setRules({ checks: ["test"], approvals: 1 });
  const merge = (sha, status) => api("PUT /pulls/{pull_number}/merge", { pull_number, sha, merge_method }, status);
  await merge(old, 409);
  await merge(sha, 405);
  repo.setCheck(sha, "test", "success");
  repo.review(pull_number, "approver", "APPROVED");
  expect(await api("GET /pulls/{pull_number}", { pull_number })).toMatchObject({
    mergeable_state: "clean",
    head: { sha },
  });
  expect((await merge(sha, 200)).sha).toBe((await repo.branches()).main);
  expect(await repo.git("ls-tree", "--name-only", "main")).toBe("a.txt\nb.txt");
  expect(issue.state).toBe("closed");
  expect(await api("GET /pulls/{pull_number}/files", { pull_number })).toMatchObject([
    { filename: "README.md", status: "removed" },
    { filename: "a.txt", status: "added", additions: 1 },
  ]);
});

test("conflicts, reviews, checks and branches", async () => {
  const ref = await repo.commit("fix/a", { "README.md": "ours\n" });
  const { number: pull_number } = await repo.openPull({ head: "fix/a" });
  const pull = (route, fields = {}, status = 200) =>
    api(route.replace(" ", " /pulls/{pull_number}"), { pull_number, ...fields }, status);
  await repo.commit("main", { "README.md": "theirs\n" });
  expect(await pull("GET ")).toMatchObject({ mergeable: false, mergeable_state: "dirty" });
  await pull("POST /requested_reviewers", { reviewers: ["approver"] }, 201);
  expect((await pull("GET /requested_reviewers")).users).toHaveLength(1);
  repo.review(pull_number, "coderabbitai[bot]", "COMMENTED", { comments: [{ path: "README.md", body: "Why?" }] });
  const [{ id }] = await pull("GET /comments");
  expect((await pull("POST /comments/{comment_id}/replies", { comment_id: id, body: "So." }, 201)).in_reply_to_id).toBe(
    id,
  );
  expect((await pull("GET /reviews"))[0]).toMatchObject({ commit_id: ref, user: { type: "Bot" } });
  await octokit.graphql("mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }", {
    id: `T_${id}`,
  });
  expect(repo.pull(pull_number).reviewComments[0].resolved).toBe(true);

  expect(await api("GET /commits/{ref}/status", { ref })).toMatchObject({ state: "pending", total_count: 0 });
  repo.setStatus(ref, "CodeRabbit", "success", "Review rate limited");
  repo.setCheck(ref, "test", "in_progress");
  repo.setRules({ checks: ["test"], approvals: 1 });
  expect((await api("GET /commits/{ref}/status", { ref })).state).toBe("success");
  expect((await api("GET /commits/{ref}/check-runs", { ref })).check_runs).toMatchObject([{ conclusion: null }]);
  expect(await api("GET /rules/branches/{branch}", { branch: "main" })).toHaveLength(2);
  expect((await api("GET ")).default_branch).toBe("main");
  expect(await api("GET /branches")).toHaveLength(2);
  expect((await api("GET /branches/{branch}", { branch: "fix/a" })).commit.sha).toBe(ref);
  const rewritten = await repo.forcePush("fix/a");
  expect(await repo.git("rev-list", rewritten)).not.toContain(ref);
  expect((await api("GET /git/ref/{ref}", { ref: "heads/fix/a" })).object.sha).toBe(rewritten);
  await repo.deleteBranch("fix/a");
  expect(await pull("GET ")).toMatchObject({ state: "closed", merged: false, head: { sha: rewritten } });
});

test("issues are paged, revalidated, claimed, labelled and blocked", async () => {
  for (let i = 0; i < 35; i++) repo.addIssue({ labels: ["ready"], user: "outsider" });
  await repo.commit("a", { a: "a" });
  await repo.openPull({ head: "a" });
  expect((await api("GET /issues"))[0]).toHaveProperty("pull_request");
  expect(await octokit.paginate(octokit.issues.listForRepo, { ...at, labels: "ready" })).toHaveLength(35);
  const first = { ...at, issue_number: 1 };
  const headers = { "if-none-match": (await octokit.issues.get(first)).headers.etag };
  await expect(octokit.issues.get({ ...first, headers })).rejects.toMatchObject({ status: 304 });
  repo.editIssue(1, { body: "Changed" });
  expect((await octokit.issues.get({ ...first, headers })).data.body).toBe("Changed");

  const issue = (route, fields = {}, status = 200) =>
    api(route.replace(" ", " /issues/{issue_number}"), { issue_number: 1, ...fields }, status);
  const query =
    "query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { issue(number: 1) { lastEditedAt } } }";
  const { lastEditedAt } = (await octokit.graphql(query, at)).repository.issue;
  const [labeled] = await issue("GET /events");
  expect([labeled.actor.login, labeled.created_at < lastEditedAt]).toEqual(["owner", true]);
  expect((await issue("POST /assignees", { assignees: ["owner", "outsider"] }, 201)).assignees).toHaveLength(1);
  expect((await issue("DELETE /assignees", { assignees: ["owner"] })).assignees).toEqual([]);
  await issue("POST /comments", { body: "x".repeat(65_537) }, 422);
  await issue("POST /comments", { body: "Taken" }, 201);
  expect(await issue("GET /comments")).toMatchObject([{ body: "Taken" }]);
  await issue("POST /labels", { labels: ["needs info"] });
  expect(await issue("DELETE /labels/{name}", { name: "ready" })).toMatchObject([{ name: "needs info" }]);
  await issue("DELETE /labels/{name}", { name: "ready" }, 404);
  expect((await issue("GET /timeline")).map(({ event }) => event).join()).toBe(
    "labeled,assigned,unassigned,commented,labeled,unlabeled",
  );
  const blocker = await api("POST /issues", { title: "First this" }, 201);
  await issue("POST /dependencies/blocked_by", { issue_id: blocker.id }, 201);
  await api("PATCH /issues/{issue_number}", { issue_number: blocker.number, state: "closed" });
  expect(await issue("GET /dependencies/blocked_by")).toMatchObject([{ state: "closed" }]);
  expect((await issue("GET ")).issue_dependencies_summary).toMatchObject({ blocked_by: 0, total_blocked_by: 1 });
  expect((await api("GET /collaborators/{username}/permission", { username: "outsider" })).permission).toBe("read");
});
