import type { Group } from "./define.ts";

export const LOOK: Group = {
  status: (add) =>
    add("status", "what is wrong, what waits for you, and what is next", () => import("../commands/status.ts")),
  runs: (add) =>
    add("runs [part]", "list runs, newest first", () => import("../commands/runs.ts"), "task-notes --limit 5").option(
      "--limit <count>",
      "how many",
      "50",
    ),
  show: (add) =>
    add(
      "show [run]",
      "a run's report, proof and decision (default: the latest)",
      () => import("../commands/show.ts"),
    ).option("--web", "open it on the local page"),
  diff: (add) => add("diff [run]", "a run's change against its start commit", () => import("../commands/diff.ts")),
  logs: (add) =>
    add("logs [run]", "a run's progress and the output of its commands", () => import("../commands/logs.ts")),
  replay: (add) =>
    add("replay [run]", "a run's timeline: who authorised what, on which proof", () => import("../commands/replay.ts")),
  web: (add) =>
    add("web", "the inbox, the nights and each run, in your browser", () => import("../commands/web.ts"))
      .option("--port <number>", "listen on this port of 127.0.0.1 (default: any free one)")
      .option("--no-open", "only print the link"),
  schedule: (add) =>
    add(
      "schedule",
      "each routine's current period and next start",
      () => import("../commands/schedule.ts"),
      "--at 2027-03-28T01:00Z",
    ).option("--at <time>", "as of this time, in the configured zone unless it names one"),
};
