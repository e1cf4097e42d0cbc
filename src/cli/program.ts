import { Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { writeOut } from "../base/stdio.ts";
import { addWorkCommands } from "./commands/work.ts";

/** Each command's file exports `main`, and is loaded only when that command is given. */
type Load = () => Promise<{ main(flags: never, ...words: never[]): unknown }>;
export type Add = (usage: string, summary: string, load: Load, ...examples: string[]) => Command;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const EXAMPLES = `Works on your repositories at night, proves what it did, and asks before it acts.

Examples:
  sereno demo                       the review, on a throw-away project
  sereno run review ~/code/app      review your own, and ask in the terminal
  sereno init                       set it up to run every night
  sereno status                     what waits for you
  sereno approve 3f9a1c             any unambiguous part of a run-id will do`;

export function makeProgram(): Command {
  const program = new Command("sereno")
    .description(EXAMPLES)
    .version(manifest.version)
    .option("--home <folder>", "where config and state live (default: $SERENO_HOME, else ~/.sereno)")
    .option("--json", "print the result as JSON")
    .helpCommand(false)
    .configureOutput({ writeOut })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", "\nExit codes: 0 done or waiting, 1 failed or refused, 2 bad usage or config.")
    .showHelpAfterError("Add --help for usage.")
    .exitOverride();

  const add: Add = (...parts) => addTo(program, ...parts);

  function addTo(parent: Command, usage: string, summary: string, load: Load, ...examples: string[]): Command {
    const command = parent.command(usage, { hidden: summary === "" }).summary(summary);
    const start = parent === program ? "sereno" : `sereno ${parent.name()}`;
    const shown = examples.map((example) => `  ${start} ${command.name()} ${example}`).join("\n");
    command.description(`${summary[0]?.toUpperCase()}${summary.slice(1)}.${shown && `\n\nExamples:\n${shown}`}`);
    return command.action(
      async () =>
        void (await (await load()).main(command.optsWithGlobals() as never, ...(command.processedArgs as never[]))),
    );
  }

  program.commandsGroup("Work:");
  add(
    "run <routine> [repo]",
    "do the current period's run now",
    () => import("./commands/run.ts"),
    "review",
    "review ~/code/app --dry-run",
    "command app --set command='uv lock --upgrade'",
    'task app --goal "Add a priority to each note"',
  )
    .option("--dry-run", "only say what it would do")
    .option("--again", "start a successor to this period's run")
    .option("--goal <text>", "what the task routine's agents are to do")
    .option("--no-sandbox", "run install scripts and checks with your own access")
    .option("--set <key=value>", "set one of the routine's options for this run", collect);
  const modes = ["dryRun", "status", "stop", "restart"];
  const mode = (flag: string, summary: string): Option => {
    const option = new Option(flag, summary);
    return option.conflicts([...modes.filter((other) => other !== option.attributeName()), "limit", "forever"]);
  };
  add(
    "queue [repo]",
    "build labelled GitHub issues, each to a merged PR",
    () => import("./commands/queue.ts"),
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
    .addOption(new Option("--continue").hideHelp());
  add(
    "resume [run]",
    "go on with a run, or try again what failed in it",
    () => import("./commands/resume.ts"),
    "3f9a1c",
    "          (every run that status warns of)",
  ).option("--no-sandbox", "run install scripts and checks with your own access");
  add("stop <run>", "end a run and withdraw its proposal", () => import("./commands/stop.ts"));
  const work = program.command("work").description("take bigger work through What, How, Plan, Build and Watch");
  addWorkCommands((...parts) => addTo(work, ...parts));

  program.commandsGroup("Decide:");
  const decide = (usage: string, summary: string, ...examples: string[]): Command => {
    const verdict = usage.split(" ")[0];
    return add(usage, summary, () => import("./commands/decide.ts"), ...examples)
      .addOption(
        new Option("--verdict <verdict>")
          .default(verdict)
          .choices([verdict ?? ""])
          .hideHelp(),
      )
      .option("--proposal <name>", "which one, if the run has several waiting");
  };
  decide("approve <run>", "approve a run's proposal, and do it", "3f9a1c").option(
    "--through-merge",
    "also grant that pull request's later pushes and its merge",
  );
  decide("reject <run> [reason...]", "reject a run's proposal", "3f9a1c", '3f9a1c "not before the release"');
  decide("revise <run> [note...]", "send a proposal back with a note", "3f9a1c --without lodash").option(
    "--without <name>",
    "leave this update out",
    collect,
  );
  decide("answer <run> <text...>", "answer a run's question", '3f9a1c "low, normal and high"');
  add(
    "grant [routine] [repo]",
    "approve in advance, within bounds; alone, list the grants",
    () => import("./commands/grant.ts"),
    "queue app --effects open-pr,push,merge --for 7d --max 20",
  )
    .option("--effects <kinds>", "which effects, with commas between")
    .option("--for <span>", "how long, such as 7d")
    .option("--max <count>", "how many effects in all");
  add(
    "revoke [grant] [repo]",
    "end grants at once, by id, routine or run (default: all)",
    () => import("./commands/revoke.ts"),
    "5c01d2aa",
    "queue app",
  );

  program.commandsGroup("Look:");
  add("status", "what is wrong, what waits for you, and what is next", () => import("./commands/status.ts"));
  add("runs [part]", "list runs, newest first", () => import("./commands/runs.ts"), "task-notes --limit 5").option(
    "--limit <count>",
    "how many",
    "50",
  );
  add(
    "show [run]",
    "a run's report, proof and decision (default: the latest)",
    () => import("./commands/show.ts"),
  ).option("--web", "open it on the local page");
  add("diff [run]", "a run's change against its start commit", () => import("./commands/diff.ts"));
  add("logs [run]", "a run's progress and the output of its commands", () => import("./commands/logs.ts"));
  add("replay [run]", "a run's timeline: who authorised what, on which proof", () => import("./commands/replay.ts"));
  add("web", "the inbox, the nights and each run, in your browser", () => import("./commands/web.ts"))
    .option("--port <number>", "listen on this port of 127.0.0.1 (default: any free one)")
    .option("--no-open", "only print the link");
  add(
    "schedule",
    "each routine's current period and next start",
    () => import("./commands/schedule.ts"),
    "--at 2027-03-28T01:00Z",
  ).option("--at <time>", "as of this time, in the configured zone unless it names one");

  program.commandsGroup("Every night:");
  add("tick", "do whatever is due, then exit", () => import("./commands/tick.ts"));
  add("serve", "tick for ever, and listen for Slack's buttons", () => import("./commands/serve.ts"));
  add(
    "install",
    "have launchd or systemd start sereno",
    () => import("./commands/install.ts"),
    "--print launchd",
  ).addOption(new Option("--print <kind>", "only print the files").choices(["launchd", "systemd"]));
  add("uninstall", "take the service away; config and state stay", () => import("./commands/uninstall.ts"));
  add(
    "pause [repo]",
    "start nothing and raise no alert for a while",
    () => import("./commands/pause.ts"),
    "--until 2027-08-16",
    "task-notes --end",
  )
    .option("--until <date>", "the day, or time, to start again")
    .addOption(new Option("--end", "end the pause now").conflicts("until"));

  program.commandsGroup("Set up:");
  add(
    "init [repos...]",
    "set up repositories, GitHub, Slack and the service",
    () => import("./commands/init.ts"),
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
      new Option("--secrets <place>", "where tokens go (default: the Keychain on macOS)").choices(["keychain", "file"]),
    )
    .option("--github-api <url>", "for GitHub Enterprise")
    .option("--slack-api <url>", "for GovSlack")
    .option("--no-github", "leave GitHub as it is")
    .option("--no-slack", "leave Slack as it is")
    .option("--no-test", "send no test message")
    .option("--no-service", "do not install the service");
  add(
    "doctor [repo]",
    "try what a night needs, as the service would",
    () => import("./commands/doctor.ts"),
    "",
    "task-notes",
    "--quick",
  )
    .option("--quick", "do not run the repositories' checks")
    .addOption(new Option("--inside").hideHelp());
  add("demo", "try the review on a throw-away project", () => import("./commands/demo.ts"));

  add("outline <repo> <routine>", "", () => import("./commands/outline.ts"));
  add("execute <run>", "", () => import("./commands/execute.ts"))
    .option("--attended")
    .option("--resumed");
  return program;
}
