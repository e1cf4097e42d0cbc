// How the owner hears that sereno itself is alive, or cannot work.
import { existsSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../base/digest.ts";
import { asProblem, Outage, type Problem } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import { audienceOf } from "../config/audience.ts";
import type { Config } from "../config/config.ts";
import { alarmBlocks, channelsOf, raise } from "../notify/alerts.ts";
import { sideChannels } from "../notify/outbox.ts";
import { currentAlerts, QUIET_MS } from "../store/alerts.ts";
import type { Context, Home } from "../store/home.ts";
import { toFault } from "../store/tries.ts";
import { pauseAt } from "./pauses.ts";

const LAST_TICK = "last-tick";

/** For `sereno doctor`. The time is the empty file's own, so this costs no sync and works on a full disk. */
export function noteTick(home: Home): void {
  if (!home.hasState()) return;
  const now = new Date();
  if (!existsSync(home.at(LAST_TICK))) writeFileSync(home.at(LAST_TICK), "", { mode: 0o600 });
  utimesSync(home.at(LAST_TICK), now, now);
}

/** When a pass last ended with nobody at the terminal. */
export function lastTick(home: Home): Date | undefined {
  return statSync(home.at(LAST_TICK), { throwIfNoEntry: false })?.mtime;
}

/** It reports failure while something could not be told through Slack. A pause keeps it quiet. */
export async function beat(context: Context): Promise<void> {
  const { home, config } = context;
  if (!config.heartbeat) return;
  const isUnheard = currentAlerts(home).some(({ code }) => code.startsWith("slack-"));
  const { pingHeartbeat } = await import("../notify/webhook.ts");
  await pingHeartbeat(config.heartbeat, !isUnheard || pauseAt(home.pauses.read(), timestamp()) !== undefined).catch(
    (error: unknown) => {
      // Missing pings raise the alarm at the other end, which a wrong URL never would.
      if (!(error instanceof Outage)) raise(context, "the heartbeat is refused", asProblem(error), "heartbeat");
    },
  );
}

/**
 * For a broken config or a full disk, when no notice can be stored: one try at each way out, once a day.
 * The marker that keeps it to once is an empty file outside the home.
 */
export async function tellWithoutState(home: string, problem: Problem, config: Config | undefined): Promise<void> {
  // A home that has never run is being set up by someone who is reading the error.
  if (!existsSync(join(home, "state"))) return;
  if (config?.heartbeat)
    await (await import("../notify/webhook.ts")).pingHeartbeat(config.heartbeat, false).catch(() => {});
  const marker = join(tmpdir(), `sereno-told-${digest([home, problem.code ?? problem.message]).slice(0, 12)}`);
  if (Date.now() - (statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0) < QUIET_MS) return;
  try {
    rmSync(marker, { force: true });
    writeFileSync(marker, "", { flag: "wx" });
  } catch {
    // Being told twice is better than not at all.
  }
  const alarm = { ...toFault(problem), title: "nothing can run", code: "stopped" };
  if (!config)
    return (await import("../notify/desktop.ts"))
      .showOnDesktop(alarm.title, `${alarm.message} ${alarm.remedy}`)
      .catch(() => {});
  const { send } = await import("../notify/send.ts");
  const ways = new Set([...channelsOf(config), ...sideChannels(config)]);
  const notice = { key: marker, kind: "fallback", status: "pending", attempts: 0, createdAt: timestamp() } as const;
  await Promise.allSettled(
    [...ways].map((via) => send(config, { ...notice, via }, undefined, alarmBlocks(alarm), audienceOf(config))),
  );
}
