// Takes a finished run off the loop's list.
import { claimsDue } from "../approval/claims.ts";
import { removeScratch, tempDirOf } from "../engine/scratch.ts";
import { clearAlerts } from "../store/alerts.ts";
import type { Context } from "../store/home.ts";
import { isSettled } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { ageOut } from "./age-out.ts";

export async function retire(context: Context, run: RunStore): Promise<void> {
  const { home } = context;
  const isOver = (): boolean =>
    run.checkpoint.read().ending !== undefined &&
    run.proposals.read().every(isSettled) &&
    claimsDue(run.proposals.read(), true).length === 0 &&
    run.notices.read().every(({ status }) => status !== "pending") &&
    !run.isRunning();
  if (!isOver()) return;
  const checkpoint = run.checkpoint.read();
  await Promise.all([home.workDir(run), tempDirOf(run)].map(removeScratch));
  // A later run that ends well and reaches its reader shows that the trouble has passed.
  const wentWell =
    !checkpoint.ending?.tell &&
    checkpoint.ending?.status !== "failed" &&
    run.notices.read().every(({ status }) => status !== "failed");
  if (wentWell) for (const { id } of home.series(checkpoint.repo, checkpoint.routine).read()) clearAlerts(home, id);
  await ageOut(context, checkpoint);
  // Under the lock that `resume` takes, so that a run which it reopens stays on the list.
  run.together(() => isOver() && home.markClosed(run));
}
