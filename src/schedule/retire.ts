// Takes a finished run off the loop's list.
import { claimsDue } from "../approval/claims.ts";
import { removeScratch, tempDirOf } from "../engine/scratch.ts";
import { channelsOf } from "../notify/alerts.ts";
import { wantedNotices } from "../notify/wanted.ts";
import { clearAlerts } from "../store/alerts.ts";
import type { Context } from "../store/home.ts";
import { isSettled } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { readRun } from "../views/records.ts";
import { ageOut } from "./age-out.ts";

export async function retire(context: Context, run: RunStore): Promise<void> {
  const { home } = context;
  const isOver = (): boolean =>
    run.checkpoint.read().ending !== undefined &&
    run.proposals.read().every(isSettled) &&
    claimsDue(run.proposals.read(), true).length === 0 &&
    !run.isRunning() &&
    hasToldAll(context, run);
  if (!isOver()) return;
  const checkpoint = run.checkpoint.read();
  await Promise.all([home.workDir(run), tempDirOf(run), run.sessionDir].map(removeScratch));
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

/** The run may have ended, in another process, since its notices were last queued. */
function hasToldAll({ config }: Context, run: RunStore): boolean {
  const records = readRun(run);
  const { notices, checkpoint } = records;
  const wanted = wantedNotices(records, channelsOf(config, checkpoint.repo));
  return (
    notices.every(({ status }) => status !== "pending") &&
    wanted.every(({ key }) => notices.some((notice) => notice.key === key))
  );
}
