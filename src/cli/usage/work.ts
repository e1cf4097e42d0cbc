import { Option } from "commander";
import { adderOf, collect, type Group } from "./define.ts";
import { addWorkCommands } from "./stages.ts";

const MODES = ["dryRun", "status", "stop", "restart"];

function mode(flag: string, summary: string): Option {
  const option = new Option(flag, summary);
  return option.conflicts([...MODES.filter((other) => other !== option.attributeName()), "limit", "forever"]);
}

export const WORK: Group = {
  run: (add) =>
    add(
      "run <routine> [repo]",
      "do the current period's run now",
      () => import("../commands/run.ts"),
      "review",
      "review ~/code/app --dry-run",
      "command app --set command='uv lock --upgrade'",
      'task app --goal "Add a priority to each note"',
    )
      .option("--dry-run", "only say what it would do")
      .option("--again", "start a successor to this period's run")
      .option("--goal <text>", "what the task routine's agents are to do")
      .option("--no-sandbox", "run install scripts and checks with your own access")
      .option("--set <key=value>", "set one of the routine's options for this run", collect),
  queue: (add) =>
    add(
      "queue [repo]",
      "build labelled GitHub issues, each to a merged PR",
      () => import("../commands/queue.ts"),
      "app --dry-run",
      "app --limit 5",
    )
      .addOption(mode("--dry-run", "only say which it would take, and why it skips the others"))
      .option("--limit <count>", "take this many (default: one)")
      .option("--forever", "when none is left, wait ten minutes and look again")
      .addOption(mode("--status", "what is running"))
      .addOption(mode("--stop", "end after the current issue"))
      .addOption(mode("--restart", "start again on new code after the current issue"))
      .option("--no-sandbox", "run agents, install scripts and checks with your own access")
      .addOption(new Option("--continue").hideHelp()),
  resume: (add) =>
    add(
      "resume [run]",
      "go on with a run, or try again what failed in it",
      () => import("../commands/resume.ts"),
      "3f9a1c",
      "          (every run that status warns of)",
    ).option("--no-sandbox", "run install scripts and checks with your own access"),
  stop: (add) => add("stop <run>", "end a run and withdraw its proposal", () => import("../commands/stop.ts")),
  work: (_, program) =>
    addWorkCommands(
      adderOf(program.command("work").description("take bigger work through What, How, Plan, Build and Watch")),
    ),
};
