import { existsSync, realpathSync, statSync } from "node:fs";
import { BadInput } from "../base/problem.ts";
import { expandPath } from "../config/repo.ts";
import { Home } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import type { Flags } from "./output.ts";

const MATCHES_SHOWN = 6;

export function homePath({ home }: Flags): string {
  const path = expandPath(home || process.env.SERENO_HOME || "~/.sereno");
  if (!existsSync(path)) return path;
  if (!statSync(path).isDirectory())
    throw new BadInput(
      `The home ${path} is not a folder.`,
      "Give --home or SERENO_HOME the folder that holds sereno.yaml.",
    );
  return realpathSync(path);
}

export function openHome(flags: Flags): Home {
  return new Home(homePath(flags));
}

/** The run with that id, or the only one whose id contains `part`; with no `part`, the latest. */
export function findRun(home: Home, part?: string): RunStore {
  if (part && /^[\w-]+$/.test(part) && home.run(part).checkpoint.exists()) return home.run(part);
  const found: RunStore[] = [];
  for (const run of part === "" ? [] : home.runs(part)) {
    found.push(run);
    if (part === undefined || found.length > MATCHES_SHOWN) break;
  }
  // Before it is refused, since the index may have been cut short.
  if (part && found.length === 0) for (const run of home.unindexed(part, "runs")) found.push(run);
  const [first, second] = found;
  if (first && !second) return first;
  if (part === undefined)
    throw new BadInput(`There is no run in ${home.path} yet.`, "Start one with `sereno run review PATH`.");
  if (!first) throw new BadInput(`No run's id contains "${part}".`, "`sereno runs` lists them.");
  const ids = found.slice(0, MATCHES_SHOWN).map(({ id }) => `\n  ${id}`);
  throw new BadInput(
    `More than one run's id contains "${part}":${ids.join("")}`,
    "Give more of the id; its last six characters usually do.",
  );
}
