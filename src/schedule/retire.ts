// Takes a finished run off the loop's list, and keeps the disk bounded.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { toMs } from "../base/time.ts";
import { removeScratch, tempDirOf } from "../engine/scratch.ts";
import { cloneOf } from "../github/connect.ts";
import { clearAlerts } from "../store/alerts.ts";
import type { Context } from "../store/home.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";
import { isSettled } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";

export async function retire(context: Context, run: RunStore): Promise<void> {
  const { home } = context;
  const isOver = (): boolean =>
    run.checkpoint.read().ending !== undefined &&
    run.proposals.read().every(isSettled) &&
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

/** Logs, caches and old commits go; reports and decisions stay. */
async function ageOut(context: Context, { id, repo, routine }: Checkpoint): Promise<void> {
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

  const isOld = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? cutOff) < cutOff;
  const mornings = existsSync(home.at("mornings"))
    ? readdirSync(home.at("mornings")).filter((name) => name.endsWith(".json"))
    : [];
  await Promise.all(
    mornings
      .map((name) => join(home.at("mornings"), name))
      .filter(isOld)
      .map(removeScratch),
  );
  // Another run on this repository may be using its cache, or waiting on an old commit.
  const neighbours = home.routinesOn(repo).flatMap((name) => home.series(repo, name).read());
  if (neighbours.some((other) => other.id !== id && open.has(other.id))) return;
  if (isOld(home.cacheDir(repo))) await removeScratch(home.cacheDir(repo));
  await cloneOf(context, repo).prune(new Date(cutOff));
}
