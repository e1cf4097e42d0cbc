import { mergePullRequest, type RemoteChecks, type Run } from "../../src/index.ts";
import type { Chosen, Follow, OpenPull } from "./data.ts";
import { mergeRisk } from "./nights/pulls.ts";
import { mergeReport } from "./report/trial.ts";

/** Follows a pull request that this run has just opened or refreshed. What is not green in time is left to a later night. */
export async function mergeWhenGreen(run: Run, chosen: Chosen, pull: OpenPull): Promise<void> {
  const { github } = run;
  const probe = async (): Promise<RemoteChecks | "over" | undefined> => {
    const live = await github?.pull(pull.number);
    if (live?.state !== "open") return "over";
    const checks = await github?.checksOf(pull.commit, live.base);
    if (checks?.state === "failed") return "over";
    // Just after a push, "none" may mean that they have not started.
    if (checks?.state !== "passed") return undefined;
    return live.head === pull.commit && live.mergeable !== false ? checks : "over";
  };
  const checks = await run.waitFor("green", probe, { every: "5m", deadline: "6h" });
  if (!checks || checks === "over") return;
  await askToMerge(run, chosen, { action: "merge", pull, risk: mergeRisk(checks) }, { isProven: true });
}

/** A proposal of its own: approving the pull request never approved this. */
export async function askToMerge(
  run: Run,
  chosen: Chosen,
  follow: Follow,
  { isProven }: { isProven: boolean },
): Promise<void> {
  const { number, branch, commit, updates } = follow.pull;
  if (!isProven) {
    const head = await run.fetch("pull", branch);
    if (head?.commit !== commit || !(await run.check("check-pull", head)).passed) {
      return run.report({
        ...chosen,
        summary: `#${number} is not offered for merging: it has changed, or no longer passes`,
      });
    }
  }
  await run.report({ ...mergeReport({ ...chosen.data, follow }, number, updates), unknown: chosen.unknown });
  await run.propose("merge", { effect: mergePullRequest({ pull: number, branch, commit }), risk: follow.risk });
}
