import { recallMemos } from "../base/memo.ts";
import { loadConfig } from "../config/config.ts";
import { checkSchedules } from "../schedule/plan.ts";
import type { Context } from "../store/home.ts";
import { openHome } from "./home.ts";
import type { Flags } from "./output.ts";

/** Reads the home and its config, and writes nothing. */
export function openContext(flags: Flags): Context {
  const home = openHome(flags);
  recallMemos(home.memos);
  const config = loadConfig(home.path);
  checkSchedules(config);
  return { home, config };
}
