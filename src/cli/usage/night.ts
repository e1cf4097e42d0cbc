import { Option } from "commander";
import type { Group } from "./define.ts";

export const NIGHT: Group = {
  tick: (add) => add("tick", "do whatever is due, then exit", () => import("../commands/tick.ts")),
  serve: (add) => add("serve", "tick for ever, and listen for Slack's buttons", () => import("../commands/serve.ts")),
  install: (add) =>
    add(
      "install",
      "have launchd or systemd start sereno",
      () => import("../commands/install.ts"),
      "--print launchd",
    ).addOption(new Option("--print <kind>", "only print the files").choices(["launchd", "systemd"])),
  uninstall: (add) =>
    add("uninstall", "take the service away; config and state stay", () => import("../commands/uninstall.ts")),
  pause: (add) =>
    add(
      "pause [repo]",
      "start nothing and raise no alert for a while",
      () => import("../commands/pause.ts"),
      "--until 2027-08-16",
      "task-notes --end",
    )
      .option("--until <date>", "the day, or time, to start again")
      .addOption(new Option("--end", "end the pause now").conflicts("until")),
};
