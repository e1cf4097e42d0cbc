import { Problem } from "../base/problem.ts";
import { GitHubApi } from "./api.ts";

export interface TokenFacts {
  login: string;
  /** Undefined for a fine-grained token. */
  scopes: string[] | undefined;
}

/** Throws if GitHub refuses the token, or it could open no pull request. */
export async function checkGitHubToken(apiUrl: string, token: string): Promise<TokenFacts> {
  const api = new GitHubApi("the token", apiUrl, token);
  const [login, scopes] = [await api.login(), await api.scopes()];
  if (!scopes || scopes.includes("repo") || scopes.includes("public_repo")) return { login, scopes };
  throw new Problem(
    `The GitHub token of ${login} lacks the repo scope.`,
    "Add it with `gh auth refresh --scopes repo`, or make a token that has it. Then run `sereno init`.",
  );
}
