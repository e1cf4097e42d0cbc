// What a laptop needs around a run.
import { tmpdir } from "node:os";
import { clip } from "../base/text.ts";
import { MINUTE, timestamp } from "../base/time.ts";
import { isLocal } from "../config/repo.ts";
import { envWithoutSecrets } from "../config/secrets.ts";
import type { Context } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import { spawnGroup } from "../workspace/process.ts";

const inhibit = (what: string): string =>
  `systemd-inhibit --what=${what} --who=sereno --why="A run is at work" sleep 2147483647`;
/** Blocking sleep needs a right that a service may lack; blocking idleness does not. */
const KEEP_AWAKE = process.platform === "darwin" ? "caffeinate -i" : `${inhibit("idle:sleep")} || ${inhibit("idle")}`;

/** A machine with no way to be kept awake still does the work. */
export async function stayAwake<T>(work: () => Promise<T>): Promise<T> {
  const working = work();
  const done = new AbortController();
  const keeping = spawnGroup("sh", ["-c", KEEP_AWAKE], { cwd: tmpdir(), env: process.env, signal: done.signal }).catch(
    () => {},
  );
  try {
    return await working;
  } finally {
    done.abort();
    await keeping;
  }
}

/** Asks the repository's `ready` command, and parks the run if it says no. That uses no attempt and no time. */
export async function isReady({ home }: Context, run: RunStore): Promise<boolean> {
  const { repo, waiting } = run.checkpoint.read();
  // A run that wakes only to hear its decision has nothing to be ready for.
  if (!repo.ready || waiting?.proposals.length) return true;
  const options = {
    cwd: isLocal(repo) ? repo.source : home.path,
    env: { ...envWithoutSecrets(), ...repo.env },
    signal: AbortSignal.timeout(MINUTE),
  };
  const { exitCode, output } = await spawnGroup("sh", ["-c", repo.ready], options);
  if (exitCode === 0) return true;
  const reason =
    `Not ready: \`${repo.ready}\` ${exitCode === null ? "took over a minute" : `exited ${exitCode}`}. ${clip(output.trim(), 200)}`.trim();
  if (!waiting?.reason?.startsWith("Not ready")) run.addEvent(reason);
  run.checkpoint.update((saved) => {
    if (!saved.ending) saved.waiting = { since: timestamp(), proposals: [], wakeAt: timestamp(), reason };
  });
  return false;
}
