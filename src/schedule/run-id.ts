import { digest } from "../base/digest.ts";
import { slug } from "../base/text.ts";

export interface RunIdParts {
  routine: string;
  version: number;
  /** Shown in the id. Only `repoIdentity` is hashed. */
  repoName: string;
  repoIdentity: string;
  /** As the user spelt it: Intl renames zones, differently by Node version. */
  timezone: string;
  /** Undefined for a run that happens once per key, for ever. */
  period?: string | undefined;
  key?: string | undefined;
  /** 0, then 1, 2… for each `--again`. */
  successor: number;
}

const LONGEST_PART = 40;

/** `review-2026-08-08-Asia-Singapore-task-notes-3f9a1c`: safe as a file name and in a branch name. */
export function runId({
  routine,
  version,
  repoName,
  repoIdentity,
  timezone,
  period,
  key,
  successor,
}: RunIdParts): string {
  const zone = period === undefined ? undefined : timezone;
  const tail = digest({ routine, version, repoIdentity, zone, period, key, successor }).slice(0, 6);
  return [routine, period ?? key, zone, repoName, tail]
    .map((part = "") => slug(slug(part).slice(0, LONGEST_PART)))
    .filter(Boolean)
    .join("-");
}
