import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, toMs } from "../base/time.ts";
import { removeScratch } from "../engine/scratch.ts";
import { cloneOf } from "../github/connect.ts";
import type { Context, Home } from "../store/home.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";

/** Logs, caches and old commits go; reports and decisions stay. */
export async function ageOut(context: Context, { id, repo, routine }: Checkpoint): Promise<void> {
  const { home, config } = context;
  const cutOff = Date.now() - toMs(config.keepLogs);
  const open = new Set(home.openRuns().map((other) => other.id));
  const aged = home
    .series(repo, routine)
    .read()
    .filter((entry) => Date.parse(entry.createdAt) < cutOff && !open.has(entry.id))
    .map((entry) => home.run(entry.id).logDir)
    .filter(existsSync);
  if (aged.length === 0) return;
  await Promise.all(aged.map(removeScratch));
  sweepShared(home, cutOff);
  // Another run on this repository may be using its cache, or waiting on an old commit.
  const neighbours = home.routinesOn(repo).flatMap((name) => home.series(repo, name).read());
  if (neighbours.some((other) => other.id !== id && open.has(other.id))) return;
  if (modifiedAt(home.cacheDir(repo)) < cutOff) await removeScratch(home.cacheDir(repo));
  await cloneOf(context, repo).prune(new Date(cutOff));
}

/** What all repositories share is swept once a day, not once for each of them. */
function sweepShared(home: Home, cutOff: number): void {
  const stamp = home.at("locks", "swept");
  if (Math.abs(Date.now() - modifiedAt(stamp)) < DAY) return;
  writeFileSync(stamp, "");
  for (const folder of [home.at("cache"), home.at("mornings")].filter(existsSync)) {
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile() && entry.name !== ".lock" && modifiedAt(path) < cutOff) rmSync(path, { force: true });
    }
  }
}

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
