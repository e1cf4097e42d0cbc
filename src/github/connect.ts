import { join } from "node:path";
import { webOrigin } from "../config/repo.ts";
import type { Repo } from "../config/schema.ts";
import type { Context } from "../store/home.ts";
import { Clone } from "../workspace/clone.ts";
import { githubRepoOf } from "../workspace/remote.ts";
import type { Start } from "../workspace/types.ts";
import { Answers } from "./answers.ts";
import { GitHubApi } from "./api.ts";

/** The private clone, holding the token for GitHub's host alone. */
export function cloneOf({ home, config }: Context, repo: Repo): Clone {
  const token = config.secrets.GITHUB_TOKEN;
  const auth = token ? { host: new URL(webOrigin(config.github.apiUrl)).host, token } : undefined;
  return new Clone(home.repoDir(repo), repo, auth);
}

/** Undefined with no token, or when the repository has no remote on GitHub. */
export function gitHubOf(
  { home, config }: Context,
  repo: Repo,
  { remote }: Pick<Start, "remote">,
): GitHubApi | undefined {
  const { apiUrl } = config.github;
  const repository = remote && (repo.github ?? githubRepoOf(remote, apiUrl));
  const token = config.secrets.GITHUB_TOKEN;
  const answers = new Answers(join(home.repoDir(repo), "github"));
  return repository && token ? new GitHubApi(repository, apiUrl, token, answers) : undefined;
}
