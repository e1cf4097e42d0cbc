// The owner's levers on a run: go on, and stop.
import { rmSync } from "node:fs";
import { isUndo } from "../approval/claims.ts";
import { close, rearm, settle } from "../approval/states.ts";
import { timestamp } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import { rearmNotices } from "../notify/outbox.ts";
import { clearAlerts } from "../store/alerts.ts";
import type { Context } from "../store/home.ts";
import { howToStartOver } from "../store/records/checkpoint.ts";
import type { RunStore } from "../store/run.ts";

type Today = Pick<Job, "repo"> & Partial<Pick<Job, "options">>;

/** Clears whatever failed, so that it is tried again. Saved results and spent limits stay. `today` is the job as now configured. */
export function resume({ home }: Context, run: RunStore, by: string, today: Today): void {
  run.together(() => {
    const { ending } = run.checkpoint.read();
    const hasFailedEffect = run.proposals.read().some(({ status }) => status === "failed");
    rearmNotices(run.notices);
    run.proposals.update((proposals) => {
      for (const proposal of proposals) {
        if (ending?.status !== "closed") rearm(proposal, timestamp());
        if (proposal.applying) proposal.applying.nextAt = undefined;
      }
    });
    if (ending?.status === "failed") reopen(run, by, today, hasFailedEffect);
    run.checkpoint.update((saved) => {
      if (saved.waiting?.wakeAt) saved.waiting.wakeAt = timestamp();
    });
    home.markOpen(run);
  });
  clearAlerts(home, run.id);
}

function reopen(run: RunStore, by: string, { repo, options }: Today, hasFailedEffect: boolean): void {
  const { steps, checks } = run.work.read();
  const { ending } = run.checkpoint.read();
  // Errors that the routine caught led to what was approved. Trying those steps again would lead somewhere else.
  const keepsErrors = hasFailedEffect && !steps.some(({ error }) => error && error.message === ending?.why?.message);
  const hasWorked = checks.length > 0 || steps.some(({ kind, result }) => kind !== "select" && result !== undefined);
  // Mended input is in a new commit, so a run that had done nothing starts from the top.
  const isFresh =
    ending?.cause === "input" && !hasWorked && !run.report(0).exists() && run.proposals.read().length === 0;
  if (isFresh) rmSync(run.work.path, { force: true });
  else if (!keepsErrors) run.work.update((work) => Object.assign(work, { steps: steps.filter(({ error }) => !error) }));
  run.checkpoint.update((saved) => {
    const text = `Resumed by ${by}, after: ${saved.ending?.why?.message}`;
    // What ran outside the sandbox must never be shown as having run in it.
    saved.repo = hasWorked && saved.repo.sandbox === "off" ? { ...repo, sandbox: "off" } : repo;
    Object.assign(
      saved,
      { ending: undefined, outages: undefined },
      isFresh && { start: undefined, options: options ?? saved.options },
    );
    saved.events.push({ at: timestamp(), text });
  });
}

/** Lets the run past the hold that it waits at and no further, or past every hold from now on. */
export function release(run: RunStore, reach: "one" | "all", settings: Record<string, unknown>): void {
  run.checkpoint.update((saved) => {
    const name = saved.waiting?.held?.name;
    saved.released = reach === "all" ? { settings } : name ? { name, settings } : undefined;
  });
}

/** Its process is killed by whoever watches it. */
export function stop(run: RunStore, by: string): Promise<void> {
  const reason = `Stopped by ${by}.`;
  return run.onErrand(async () =>
    run.together(() => {
      run.proposals.update((proposals) => {
        // An issue that is still to be given back must not stay assigned.
        for (const proposal of proposals.filter(({ effect }) => !isUndo(effect))) {
          close(proposal, { at: timestamp(), status: "withdrawn", reason });
          const pushed = proposal.applying ? " It had been begun, so its branch or pull request may exist." : "";
          settle(proposal, { status: "withdrawn", reason: reason + pushed }, timestamp());
        }
      });
      const remedy = howToStartOver(run.checkpoint.read(), "`sereno run --again` starts over.");
      run.end({ status: "closed", why: { message: reason, remedy } });
    }),
  );
}
