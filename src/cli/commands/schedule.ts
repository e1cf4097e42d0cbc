import { findRun } from "../../schedule/open.ts";
import { nextSlot } from "../../schedule/period.ts";
import { planRun } from "../../schedule/plan.ts";
import { handleOf } from "../../views/handle.ts";
import { localTime } from "../../views/plain.ts";
import { fit } from "../../views/wrap.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { parseMoment } from "../moment.ts";
import { type Flags, print, table } from "../output.ts";

export async function main(flags: Flags & { at?: string }): Promise<void> {
  const { home, config } = openContext(flags);
  const now = flags.at === undefined ? new Date() : parseMoment(flags.at, config.timezone);
  const catalogue = catalogueOf(home);
  const names = [...new Set(config.jobs.map(({ routine }) => routine))];
  const routines = new Map(await Promise.all(names.map(async (name) => [name, await catalogue(name)] as const)));
  // Most jobs have the same options.
  const parsed = new Map<string, unknown>();
  const rows = config.jobs.flatMap((job) => {
    const routine = routines.get(job.routine);
    if (!routine || !job.cron) return [];
    const given = JSON.stringify([job.routine, job.options]);
    const plan = planRun(config, job, routine, now, parsed.get(given));
    parsed.set(given, plan.options);
    if (!plan.schedule || !plan.slot) return [];
    const { slot, firesAt } = plan.slot;
    const runId = findRun(home, plan)?.id ?? plan.idOf(0);
    return [
      {
        repo: job.repo.name,
        routine: job.routine,
        ...plan.schedule,
        runId,
        slot,
        firesAt,
        nextFiresAt: nextSlot(plan.schedule, now).firesAt,
      },
    ];
  });
  print(flags, rows, () => {
    if (rows.length === 0)
      return fit(`Nothing is scheduled. Run \`sereno init\`, or list your repositories in ${config.path}.`);
    const cells = rows.map((row) => [row.repo, row.routine, row.cron, localTime(row.nextFiresAt), handleOf(row.runId)]);
    return table([
      ["repository", "routine", `schedule (${config.timezone})`, "next start", "this period's run"],
      ...cells,
    ]);
  });
}
