import type { GitHubApi } from "./api.ts";
import { checksOf, type RemoteChecks } from "./checks.ts";
import { getPull, type Pull } from "./pulls.ts";

/** What a routine may ask of GitHub. It cannot write. */
export interface GitHubReader {
  readonly repository: string;
  pull(number: number): Promise<Pull>;
  checksOf(commit: string, base: string): Promise<RemoteChecks>;
}

export function readerOf(api: GitHubApi): GitHubReader {
  return {
    repository: api.repository,
    pull: (number) => getPull(api, number),
    checksOf: (commit, base) => checksOf(api, commit, base),
  };
}
