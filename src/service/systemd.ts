import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Answer, ask, insist } from "./control.ts";
import { loginEnv } from "./environment.ts";
import { serviceName } from "./machine.ts";
import { serviceUnit, timerUnit, unitStart } from "./systemd-units.ts";
import type { Machine, Manager } from "./types.ts";

/** What `stop` answers for a unit that is not loaded. */
const NOT_LOADED = 5;
const NO_BUS =
  "sereno needs your user's systemd. Log in as this user (not through su or sudo), or run `sudo loginctl enable-linger $USER` " +
  "and set XDG_RUNTIME_DIR=/run/user/$(id -u). Without systemd, keep `sereno serve` running, or start `sereno tick` " +
  "from cron every five minutes.";
const SEE_JOURNAL = "`journalctl --user -e` shows why. Put that right, then run the command again.";

export function systemd(home: string, machine: Machine): Manager {
  const name = serviceName(home, machine);
  const [tick, timer, serve] = [`${name}-tick.service`, `${name}-tick.timer`, `${name}-serve.service`];
  const path = (unit: string): string => join(machine.configHome, "systemd/user", unit);
  const startedUnits = (): string[] => [timer, serve].filter((unit) => existsSync(path(unit)));
  const reload = async (): Promise<void> => insist(await systemctl("daemon-reload"), SEE_JOURNAL);

  return {
    paths: [path(tick), path(timer), path(serve)],
    files: (plan) => [
      ...plan.jobs.map((job) => ({ path: path({ tick, serve }[job]), text: serviceUnit(job, plan) })),
      { path: path(timer), text: timerUnit(plan) },
    ],
    startOf: unitStart,
    async baseEnv() {
      // A value with unusual characters is shown as $'...', and is none that sereno reads.
      const lines = (await systemctl("show-environment")).stdout.matchAll(/^(\w+)=(?!\$')(.*)$/gm);
      return { ...loginEnv(), ...Object.fromEntries([...lines].map(([, name, value]) => [name, value])) };
    },
    reach: async () => insist(await systemctl("show-environment"), NO_BUS),
    isLoaded: async (job = "tick") => (await systemctl("is-active", { tick: timer, serve }[job])).exitCode === 0,
    async load() {
      await reload();
      insist(await systemctl("enable", "--now", ...startedUnits()), SEE_JOURNAL);
    },
    async unload() {
      for (const unit of [timer, tick, serve]) insist(await systemctl("stop", unit), SEE_JOURNAL, [0, NOT_LOADED]);
      for (const unit of startedUnits()) insist(await systemctl("disable", unit), SEE_JOURNAL);
    },
    forget: reload,
    async warnings() {
      const linger = await ask("loginctl", ["show-user", String(machine.uid), "--property=Linger"]);
      if (linger.stdout.trim() === "Linger=yes") return [];
      return [
        { message: "The service stops when you log out.", remedy: "To keep it running: `loginctl enable-linger`" },
      ];
    },
    notes: [`The service's own output: \`journalctl --user -u ${tick} -u ${serve}\``],
  };
}

function systemctl(...args: string[]): Promise<Answer> {
  return ask("systemctl", ["--user", ...args]);
}
