import { expect, onTestFinished, test } from "vitest";
import { GitHubApi } from "../../src/github/api.ts";
import { checksOf } from "../../src/github/checks.ts";
import { startGitHub } from "../stand-ins/github.ts";

test("a rate-limited review is neither a pass nor a failure, but a test that met a rate limit has failed", async () => {
  const github = await startGitHub();
  onTestFinished(github.close);
  const repo = await github.addRepo("owner/app");
  const { main } = await repo.branches();
  const checks = () => checksOf(new GitHubApi("owner/app", github.apiUrl, github.token), main, "main");

  for (const state of ["success", "failure"]) {
    repo.setStatus(main, "CodeRabbit", state, "Review rate limited");
    expect(await checks()).toEqual({ state: "none", failed: [], all: [], limited: ["CodeRabbit"], required: [] });
  }
  repo.setStatus(main, "e2e", "failure", "API rate limit exceeded");
  expect(await checks()).toMatchObject({ state: "failed", failed: ["e2e"] });
});

test("a token that may not read check runs reads the jobs, on every page, but for a cancelled one that ran again", async () => {
  const github = await startGitHub();
  onTestFinished(github.close);
  const { main } = await (await github.addRepo("owner/app")).branches();
  const checks = () => checksOf(new GitHubApi("owner/app", github.apiUrl, github.token), main, "main");
  const answer = (on, body, headers = {}) => github.faults.add({ on, fault: { status: 200, body, headers } });
  const job = (id, name, conclusion) => ({ id, name, status: "completed", conclusion });
  const isPage = (page) => (call) => call.path.endsWith("/actions/runs") && call.query.page === page;

  github.faults.add({ on: /check-runs$/, fault: { status: 403 } });
  expect(await checks()).toMatchObject({ state: "unknown", all: [] });

  answer(isPage("1"), { workflow_runs: [{ id: 1 }] }, { link: '<elsewhere>; rel="next"' });
  answer(isPage("2"), { workflow_runs: [{ id: 2 }] });
  answer(/runs\/1\/jobs$/, { jobs: [job(11, "unit", "cancelled"), job(12, "lint", "failure")] });
  answer(/runs\/2\/jobs$/, {
    jobs: [job(21, "unit", "success"), job(22, "lint", "success"), job(23, "e2e", "cancelled")],
  });
  expect((await checks()).all.map(({ name, state, job }) => `${name} ${state} ${job}`)).toEqual([
    "lint failed 12",
    "unit passed 21",
    "lint passed 22",
    "e2e failed 23",
  ]);
});
