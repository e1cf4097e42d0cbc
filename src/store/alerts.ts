import { DAY, HOUR, timestamp } from "../base/time.ts";
import type { Home } from "./home.ts";
import type { Alarm, Alert } from "./records/notice.ts";

/** Under a day, so that a cause which is still there the next night is told again. */
export const QUIET_MS = 20 * HOUR;
export const SHOWN_MS = 7 * DAY;

export function age(moment: string): number {
  return Math.abs(Date.now() - Date.parse(moment));
}

/** Files an alarm under its cause. True if this notice is the one that tells this reader of it. */
export function claimAlert(
  home: Home,
  alarm: Alarm,
  { run, reader, notice }: { run: string | undefined; reader: string; notice: string },
): boolean {
  return home.alerts.update((alerts) => {
    alerts.splice(0, alerts.length, ...alerts.filter(({ at }) => age(at) < SHOWN_MS));
    const known = alerts.find(({ code }) => code === alarm.code);
    const alert: Alert = known ?? { ...alarm, at: timestamp(), toldBy: {}, runs: [] };
    if (!known) alerts.push(alert);
    if (age(alert.at) > QUIET_MS) Object.assign(alert, alarm, { at: timestamp(), toldBy: {} });
    if (run && !alert.runs.includes(run)) alert.runs.push(run);
    alert.toldBy[reader] ??= notice;
    return alert.toldBy[reader] === notice;
  });
}

export function currentAlerts(home: Home): Alert[] {
  return home.alerts.read().filter(({ at }) => age(at) < SHOWN_MS);
}

/** Takes a run off the alerts; one with no run left is over. */
export function clearAlerts(home: Home, run: string): void {
  if (!home.alerts.read().some(({ runs }) => runs.includes(run))) return;
  home.alerts.replace((alerts) =>
    alerts.flatMap((alert) =>
      alert.runs.join() === run ? [] : [{ ...alert, runs: alert.runs.filter((id) => id !== run) }],
    ),
  );
}

/** Ends the alerts that belong to no run and whose code `isOver` accepts. */
export function clearHomeAlerts(home: Home, isOver: (code: string) => boolean): void {
  const stays = ({ runs, code }: Alert): boolean => runs.length > 0 || !isOver(code);
  if (!home.alerts.read().every(stays)) home.alerts.replace((alerts) => alerts.filter(stays));
}
