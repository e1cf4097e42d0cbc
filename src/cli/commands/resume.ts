import { Problem } from "../../base/problem.ts";
import { jobFor } from "../../config/config.ts";
import { identityOf } from "../../config/repo.ts";
import { resume } from "../../engine/control.ts";
import { rearmNotices } from "../../notify/outbox.ts";
import { ownerOf } from "../../schedule/start.ts";
import { currentAlerts } from "../../store/alerts.ts";
import type { Context } from "../../store/home.ts";
import { howToStartOver } from "../../store/records/checkpoint.ts";
import type { RunStore } from "../../store/run.ts";
import { rowsOf } from "../../views/summary.ts";
import { openContext } from "../context.ts";
import { follow } from "../follow.ts";
import { findRun } from "../home.ts";
import { makeLoop } from "../loop.ts";
import { type Flags, print } from "../output.ts";
import { withSandboxFlag } from "../repo.ts";
import { runTable } from "./runs.ts";

type ResumeFlags = Flags & { sandbox?: boolean };

export async function main(flags: ResumeFlags, part: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { home } = context;
  const loop = makeLoop(context, { attended: true });
  if (part !== undefined) {
    const run = findRun(home, part);
    const { ending } = run.checkpoint.read();
    const hasNotices = run.notices.read().some(({ status }) => status === "failed" || status === "pending");
    if (ending?.status === "closed" && !hasNotices)
      throw new Problem(
        `${run.id} is closed. ${ending.why?.message}`,
        howToStartOver(run.checkpoint.read(), "`sereno run ROUTINE REPO --again` starts over."),
      );
    await rearm(flags, context, run);
    return follow(flags, loop, run);
  }
  const ids = new Set([...currentAlerts(home).flatMap(({ runs }) => runs), ...home.openRuns().map(({ id }) => id)]);
  const runs = [...ids].map((id) => home.run(id));
  if (home.notices.exists()) rearmNotices(home.notices);
  for (const run of runs) await rearm(flags, context, run);
  await Promise.all(runs.map((run) => loop.advance(run)));
  await loop.deliverOwnNotices();
  const rows = rowsOf(runs);
  print(flags, rows, () => (rows.length > 0 ? runTable(rows) : "There is nothing to resume."));
  if (rows.some(({ status }) => status === "failed")) process.exitCode = 1;
}

/** With the repository's settings as they are now, since changing them is often the remedy. */
async function rearm(flags: ResumeFlags, context: Context, run: RunStore): Promise<void> {
  const { repo, routine, trigger } = run.checkpoint.read();
  const listed = context.config.repos.find((other) => identityOf(other) === identityOf(repo));
  const options = listed && trigger === "schedule" ? { options: jobFor(context.config, listed, routine).options } : {};
  const by = await ownerOf(context);
  await run.onErrand(async () =>
    resume(context, run, by, { repo: withSandboxFlag(listed ?? repo, flags), ...options }),
  );
}
