import { execa } from "execa";
import { Outage } from "../../base/problem.ts";
import type { Config } from "../../config/config.ts";
import { webOrigin } from "../../config/repo.ts";
import type { Repo } from "../../config/schema.ts";
import { checkedSecret } from "../../config/secrets.ts";
import { checkGitHubToken } from "../../github/token.ts";
import { isOnGitHub } from "./find-repos.ts";
import { savedSecret, saveSecret, takeFromShell } from "./secrets-file.ts";
import type { Setup } from "./setup.ts";

const WITHOUT = "so an approved change becomes a local branch, not a pull request.";

/** Gives the token's login. A token is kept only once GitHub has taken it, and only if a repository needs it. */
export async function setUpGitHub(setup: Setup, config: Config, adding: Repo[]): Promise<string | undefined> {
  const { flags, talk } = setup;
  const saved = savedSecret(setup, "GITHUB_TOKEN");
  if (!flags.github) return undefined;
  if (!(await someOnGitHub(config, [...adding, ...config.repos])))
    return void talk.tell(`No repository is on GitHub, ${WITHOUT}`);

  async function keep(token: string, origin: string): Promise<string> {
    const { login } = await checkGitHubToken(config.github.apiUrl, checkedSecret("GITHUB_TOKEN", token, origin));
    saveSecret(setup, "GITHUB_TOKEN", token);
    talk.done(`GitHub: pull requests will come from ${login}.`);
    return login;
  }
  const orWarn = (error: unknown): undefined => {
    if (error instanceof Outage) throw error;
    return void talk.warnOf(error);
  };
  const mayUse = async (what: string): Promise<boolean> =>
    !talk.canAsk || talk.confirm(`Open pull requests with ${what}?`);

  const given = takeFromShell("GITHUB_TOKEN");
  if (given && given !== saved && (await mayUse("this shell's GITHUB_TOKEN"))) {
    const login = await (talk.canAsk ? keep(given, "The environment").catch(orWarn) : keep(given, "The environment"));
    if (login) return login;
  }
  if (given && given !== saved)
    talk.warn("Unset this shell's GITHUB_TOKEN: commands that you run here use it before the saved one.");
  const kept = saved && (await keep(saved, "secrets.env").catch(orWarn));
  if (kept) return kept;
  const fromGh = await ghToken(config);
  const taken =
    fromGh && fromGh !== saved && (await mayUse("the token from gh")) && (await keep(fromGh, "gh").catch(orWarn));
  if (taken) return taken;

  const typed = await talk.untilItWorks(async () => {
    const token = talk.canAsk
      ? await talk.secret("Paste a GitHub token with the repo scope, or press Enter for none")
      : "";
    return token ? keep(token, "What you pasted") : undefined;
  });
  if (typed) return typed;
  if (saved) process.exitCode = 1;
  const outcome = saved ? "The saved GitHub token does not work." : `There is no GitHub token, ${WITHOUT}`;
  return void talk.warn(`${outcome}\nRun \`gh auth login\` or set GITHUB_TOKEN, then \`sereno init\` again.`);
}

async function someOnGitHub(config: Config, repos: Repo[]): Promise<boolean> {
  for (const repo of repos) if (await isOnGitHub(config, repo).catch(() => false)) return true;
  return false;
}

/** Undefined if gh is missing or logged out. */
async function ghToken({ github }: Config): Promise<string | undefined> {
  const { failed, stdout } = await execa(
    "gh",
    ["auth", "token", "--hostname", new URL(webOrigin(github.apiUrl)).host],
    {
      reject: false,
      stdin: "ignore",
      timeout: 30_000,
    },
  );
  return failed ? undefined : stdout.trim();
}
