import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { build, parse } from "plist";
import * as z from "zod";
import { Problem } from "../base/problem.ts";
import { ask, insist } from "./control.ts";
import { loginEnv } from "./environment.ts";
import { calendarEntries } from "./launchd-calendar.ts";
import { serviceFolder, serviceName } from "./machine.ts";
import type { Job, Machine, Manager, Plan, ServiceFile } from "./types.ts";

const JOBS: Job[] = ["tick", "serve"];
const EXIT_SECONDS = 20;
/** bootout answers 3 or 113 for a job that is not loaded, and 36 for one that is still stopping. */
const BOOTED_OUT = [0, 3, 36, 113];
const GUARDED_FOLDERS = ["Desktop", "Documents", "Downloads", "Library/Mobile Documents"];
const LOG_IN =
  "Agents need a desktop session. Log in at the Mac's screen as this user, and run the command without sudo.";
const ALLOW = "Allow sereno-service under System Settings > General > Login Items, then run the command again.";

const started = z.object({
  ProgramArguments: z.array(z.string()).min(3),
  EnvironmentVariables: z.record(z.string(), z.string()).default({}),
});

export function launchd(home: string, machine: Machine): Manager {
  const domain = `gui/${machine.uid}`;
  const label = (job: Job): string => `local.${serviceName(home, machine)}.${job}`;
  const target = (job: Job): string => `${domain}/${label(job)}`;
  const path = (job: Job): string => join(machine.userHome, "Library/LaunchAgents", `${label(job)}.plist`);

  function agent(job: Job, plan: Plan): ServiceFile {
    const log = join(serviceFolder(home), `${job}.log`);
    const calendar = calendarEntries(plan.schedules, machine);
    const starts = {
      tick: { ...(calendar.length > 0 && { StartCalendarInterval: calendar }), StartInterval: 300 },
      serve: { KeepAlive: true, ThrottleInterval: 30 },
    };
    const keys = {
      Label: label(job),
      ProgramArguments: plan.command(job),
      ...starts[job],
      RunAtLoad: true,
      ExitTimeOut: EXIT_SECONDS,
      EnvironmentVariables: plan.env,
      StandardOutPath: log,
      StandardErrorPath: log,
    };
    return { path: path(job), text: `${build(keys)}\n` };
  }

  return {
    paths: [path("tick"), path("serve")],
    files: (plan) => plan.jobs.map((job) => agent(job, plan)),
    startOf(text) {
      const { ProgramArguments, EnvironmentVariables } = started.parse(parse(text));
      return { program: ProgramArguments.slice(0, 3), env: EnvironmentVariables };
    },
    async baseEnv() {
      // The system's ssh agent reaches every job; one that a shell started does not.
      const hasAgent = process.env.SSH_AUTH_SOCK?.includes("com.apple.launchd");
      return loginEnv(hasAgent ? ["SSH_AUTH_SOCK"] : []);
    },
    reach: async () => insist(await ask("launchctl", ["print", domain]), LOG_IN),
    isLoaded: (job = "tick") => isLoaded(target(job)),
    async load() {
      for (const job of JOBS.filter((job) => existsSync(path(job)))) {
        // A job that was once disabled refuses to load. If enabling fails, bootstrap says so.
        await ask("launchctl", ["enable", target(job)]);
        // Just after a bootout, launchd may refuse once more.
        await pRetry(async () => insist(await ask("launchctl", ["bootstrap", domain, path(job)]), ALLOW), {
          retries: 2,
          minTimeout: 250,
        });
      }
    },
    async unload() {
      for (const job of JOBS) await bootOut(target(job));
    },
    forget: async () => {},
    warnings: async ({ script, sources = [] }) =>
      [resolve(home), script, ...sources]
        .filter((used) => GUARDED_FOLDERS.some((folder) => used.startsWith(`${join(machine.userHome, folder)}/`)))
        .map((used) => ({
          message: `macOS keeps background jobs out of ${used}.`,
          remedy: "Move it elsewhere and install again.",
        })),
    notes: [
      "A sleeping Mac does its run when it wakes. `pmset repeat` can wake it on time.",
      `The service's own output goes to ${serviceFolder(home)}.`,
    ],
  };
}

async function isLoaded(target: string): Promise<boolean> {
  return (await ask("launchctl", ["print", target])).exitCode === 0;
}

/** bootout returns before the job has gone, and until it has, the job cannot be loaded again. */
async function bootOut(target: string): Promise<void> {
  insist(await ask("launchctl", ["bootout", target]), LOG_IN, BOOTED_OUT);
  const deadline = Date.now() + (EXIT_SECONDS + 10) * 1000;
  while (await isLoaded(target)) {
    if (Date.now() > deadline)
      throw new Problem(`${target} has not stopped.`, "Wait a minute, then run the command again.");
    await sleep(100);
  }
}
