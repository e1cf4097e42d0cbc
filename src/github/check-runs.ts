// The check runs on a commit. Its statuses are a separate system.
import * as z from "zod";
import { type GitHubApi, undefinedOn } from "./api.ts";
import { id } from "./issues.ts";

export interface RemoteCheck {
  name: string;
  state: "passed" | "failed" | "pending";
  description: string;
  /** Its job, if GitHub Actions ran it. */
  job?: string | undefined;
}

const PASSING = new Set(["success", "neutral", "skipped"]);

const checkRun = z.object({
  id: id.optional(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullish(),
  output: z.object({ summary: z.string().nullish() }).optional(),
});
type CheckRun = z.infer<typeof checkRun>;

const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform((reply) => reply.check_runs);
const workflowRuns = z.object({ workflow_runs: z.array(z.object({ id })) }).transform((reply) => reply.workflow_runs);
const jobs = z.object({ jobs: z.array(checkRun) }).transform((reply) => reply.jobs);
const ACTIONS = "github-actions";

/** A fine-grained token may not read check runs. It can read the jobs of GitHub Actions, which may not be all of them. */
export async function checkRunsOn(api: GitHubApi, commit: string): Promise<{ runs: RemoteCheck[]; isWhole: boolean }> {
  const whole = await api.list("/commits/{commit}/check-runs", checkRuns, { commit }).catch(undefinedOn(403));
  const found = whole ?? (await jobsOn(api, commit).catch(undefinedOn(403, 404))) ?? [];
  return { runs: found.filter((run) => !isReplaced(run, found)).map(toCheck), isWhole: whole !== undefined };
}

async function jobsOn(api: GitHubApi, commit: string): Promise<CheckRun[]> {
  const found: CheckRun[] = [];
  for (const run of await api.list("/actions/runs", workflowRuns, { head_sha: commit }))
    found.push(...(await api.list("/actions/runs/{id}/jobs", jobs, run)));
  return found.map((job) => ({ ...job, app: { slug: ACTIONS } }));
}

/**
 * A workflow that starts again on the same commit, as a new label makes it, cancels its first run, and GitHub lists both.
 * One that failed stays, since two workflows can have a job of the same name.
 */
function isReplaced({ id, name, conclusion }: CheckRun, all: CheckRun[]): boolean {
  return conclusion === "cancelled" && all.some((later) => later.name === name && Number(later.id) > Number(id));
}

function toCheck({ id, app, name, status, conclusion, output }: CheckRun): RemoteCheck {
  const state = status !== "completed" ? "pending" : PASSING.has(conclusion ?? "") ? "passed" : "failed";
  return { name, state, description: output?.summary ?? "", job: app?.slug === ACTIONS ? id : undefined };
}
