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
