// A run's own process. The loop starts it, and holds the run's lock for it.
import { recallMemos } from "../../base/memo.ts";
import { loadConfig } from "../../config/config.ts";
import { type Circumstances, execute } from "../../engine/execute.ts";
import { catalogueOf } from "../catalogue.ts";
import { findRun, openHome } from "../home.ts";
import type { Flags } from "../output.ts";

export async function main(
  { attended = false, resumed = false, ...flags }: Flags & Partial<Circumstances>,
  id: string,
): Promise<void> {
  const home = openHome(flags);
  recallMemos(home.memos);
  const [context, run, catalogue] = [{ home, config: loadConfig(home.path) }, findRun(home, id), catalogueOf(home)];
  const startRun = async (name: string, options: object): Promise<void> =>
    (await import("../../schedule/follow-up.ts")).openFollowUp(context, run, await catalogue(name), options);
  await execute(context, run, catalogue, { attended, resumed, startRun });
  // A timer or socket that the routine left open must not keep a parked run's process alive.
  process.exit(0);
}
