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
  await execute({ home, config: loadConfig(home.path) }, findRun(home, id), catalogueOf(home), { attended, resumed });
  // A timer or socket that the routine left open must not keep a parked run's process alive.
  process.exit(0);
}
