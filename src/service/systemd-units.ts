import { type Schedule, timesOfDay } from "../schedule/period.ts";
import type { Job, Plan, Start } from "./types.ts";

const HEADER = "# Written by `sereno install`, which replaces any edits.";

export function serviceUnit(job: Job, plan: Plan): string {
  // systemd refuses some characters in a program's path, but not in an argument.
  const command = ["/bin/sh", ...plan.command(job)].map((word) => quote(word).replaceAll("$", () => "$$"));
  const shared = [
    `ExecStart=${command.join(" ")}`,
    ...Object.entries(plan.env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
    "SyslogIdentifier=sereno",
    "KillMode=mixed",
    "TimeoutStopSec=20",
  ];
  if (job === "tick") {
    return unit({ Unit: ["Description=sereno: start what is due"], Service: ["Type=oneshot", ...shared] });
  }
  return unit({
    Unit: ["Description=sereno: listen for Slack's buttons", "StartLimitIntervalSec=0"],
    Service: [...shared, "Restart=always", "RestartSec=30"],
    Install: ["WantedBy=default.target"],
  });
}

export function timerUnit({ schedules }: Plan): string {
  return unit({
    Unit: ["Description=sereno: tick on schedule, at login and every five minutes"],
    Timer: [
      ...new Set(schedules.map(onCalendar)),
      // This also fires on waking, and after a time that a clock change skipped.
      "OnCalendar=*-*-* *:00/5:00 UTC",
      "OnActiveSec=5",
      "AccuracySec=1",
      "Persistent=true",
    ],
    Install: ["WantedBy=timers.target"],
  });
}

/** Reads back what `serviceUnit` wrote. */
export function unitStart(text: string): Start {
  const values = (key: string): string[] =>
    (text.match(new RegExp(`^${key}=.*$`, "gm")) ?? [])
      .flatMap((line) => line.match(/"(?:[^"\\]|\\.)*"/g) ?? [])
      .map((quoted) => String(JSON.parse(quoted)).replaceAll("%%", "%"));
  const program = values("ExecStart")
    .map((word) => word.replaceAll("$$", "$"))
    .slice(1, 4);
  if (program.length < 3) throw new Error("It starts no sereno.");
  return { program, env: Object.fromEntries(values("Environment").map((pair) => pair.split(/=(.*)/s, 2))) };
}

/** Days are left out: a tick with nothing due starts nothing. */
function onCalendar({ cron, timezone }: Schedule): string {
  const { hours, minutes } = timesOfDay(cron);
  const field = (values: number[], all: number): string =>
    values.length === all ? "*" : values.map((value) => String(value).padStart(2, "0")).join(",");
  // Intl takes a zone in any case and systemd does not; but Intl's other names may be ones that the system lacks.
  const known = new Intl.DateTimeFormat("en", { timeZone: timezone }).resolvedOptions().timeZone;
  const zone = known.toLowerCase() === timezone.toLowerCase() ? known : timezone;
  return `OnCalendar=*-*-* ${field(hours, 24)}:${field(minutes, 60)}:00 ${zone}`;
}

/** systemd reads JSON's escapes, and expands %. */
function quote(text: string): string {
  return JSON.stringify(text).replaceAll("%", "%%");
}

function unit(sections: Record<string, string[]>): string {
  const body = Object.entries(sections).map(([name, lines]) => [`[${name}]`, ...lines].join("\n"));
  return `${[HEADER, ...body].join("\n\n")}\n`;
}
