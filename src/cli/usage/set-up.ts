import { Option } from "commander";
import { collect, type Group } from "./define.ts";

export const SET_UP: Group = {
  init: (add) =>
    add(
      "init [repos...]",
      "set up repositories, GitHub, Slack and the service",
      () => import("../commands/init.ts"),
      "",
      "~/code/app --yes --no-slack",
      "~/code --yes --channel C012AB3CD --approver U012AB3CD",
    )
      .option("-y, --yes", "ask nothing; tokens come from the environment or gh")
      .option("--timezone <zone>", "the schedules' zone (default: the system's)")
      .option("--schedule <cron>", 'when to review the repositories it adds (default: "0 2 * * *")')
      .option("--channel <id>", "the Slack channel (default: a direct message)")
      .option("--approver <id>", "a Slack member who may decide", collect)
      .option("--wait <time>", "how long to wait for the test message's button", "5m")
      .addOption(
        new Option("--secrets <place>", "where tokens go (default: the Keychain on macOS)").choices([
          "keychain",
          "file",
        ]),
      )
      .option("--github-api <url>", "for GitHub Enterprise")
      .option("--slack-api <url>", "for GovSlack")
      .option("--no-github", "leave GitHub as it is")
      .option("--no-slack", "leave Slack as it is")
      .option("--no-test", "send no test message")
      .option("--no-service", "do not install the service"),
  doctor: (add) =>
    add(
      "doctor [repo]",
      "try what a night needs, as the service would",
      () => import("../commands/doctor.ts"),
      "",
      "task-notes",
      "--quick",
    )
      .option("--quick", "do not run the repositories' checks")
      .addOption(new Option("--inside").hideHelp()),
  demo: (add) => add("demo", "try the review on a throw-away project", () => import("../commands/demo.ts")),
  outline: (add) => add("outline <repo> <routine>", "", () => import("../commands/outline.ts")),
  take: (add) => add("take <queue>", "", () => import("../commands/take.ts")),
  execute: (add) =>
    add("execute <run>", "", () => import("../commands/execute.ts"))
      .option("--attended")
      .option("--resumed"),
};
