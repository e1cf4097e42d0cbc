// What the effects on an open pull request share.
import * as z from "zod";
import { shortCommit } from "../../base/text.ts";
import type { GitHubApi } from "../../github/api.ts";
import { mandate } from "../../github/issues.ts";
import { getPull, type Pull } from "../../github/pulls.ts";
import { commit } from "../../store/records/common.ts";
import { branchName } from "./branch.ts";
import { requireMandate } from "./issue.ts";
import { Stale } from "./kind.ts";

export const onPull = z.strictObject({
  repository: z.string(),
  pull: z.int(),
  branch: branchName,
  commit,
  mandate: mandate.optional(),
});

export async function requireOpenPull(effect: z.infer<typeof onPull>, github: GitHubApi): Promise<Pull> {
  const { pull, branch } = effect;
  const found = await getPull(github, pull);
  if (found.state !== "open") throw new Stale(`PR #${pull} is ${found.state}.`);
  if (found.branch !== branch) throw new Stale(`PR #${pull} is from ${found.branch}, not ${branch}.`);
  await requireMandate(effect, github);
  return found;
}

export function moved(branch: string, expected: string): Stale {
  return new Stale(`The branch ${branch} is no longer at ${shortCommit(expected)}.`);
}
