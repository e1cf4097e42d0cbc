import { Command, Help } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { writeOut } from "../base/stdio.ts";
import { DECIDE } from "./usage/decide.ts";
import { adderOf } from "./usage/define.ts";
import { LOOK } from "./usage/look.ts";
import { NIGHT } from "./usage/night.ts";
import { SET_UP } from "./usage/set-up.ts";
import { WORK } from "./usage/work.ts";

const GROUPS = { "Work:": WORK, "Decide:": DECIDE, "Look:": LOOK, "Every night:": NIGHT, "Set up:": SET_UP };

const EXAMPLES = `Works on your repositories at night, proves what it did, and asks before it acts.

Examples:
  sereno demo                       the review, on a throw-away project
  sereno run review ~/code/app      review your own, and ask in the terminal
  sereno init                       set it up to run every night
  sereno status                     what waits for you
  sereno approve 3f9a1c             any unambiguous part of a run-id will do`;

/** If `args` name a command, the others are left out, since defining them all would slow every start. */
export function makeProgram(args: string[] = []): Command {
  const program = new Command("sereno")
    .description(EXAMPLES)
    .version(manifest.version)
    .option("--home <folder>", "where config and state live (default: $SERENO_HOME, else ~/.sereno)")
    .option("--json", "print the result as JSON")
    .helpCommand(false)
    .configureOutput({ writeOut })
    .configureHelp({
      showGlobalOptions: true,
      // Without "[options]", most summaries fit on their line.
      subcommandTerm: (command) => new Help().subcommandTerm(command).replace(" [options]", ""),
    })
    .addHelpText("after", "\nExit codes: 0 done or waiting, 1 failed or refused, 2 bad usage or config.")
    .showHelpAfterError("Add --help for usage.")
    .exitOverride();

  const given = args.find((word, index) => !/^--(json$|home(=|$))/.test(word) && args[index - 1] !== "--home") ?? "";
  const isKnown = Object.values(GROUPS).some((group) => Object.hasOwn(group, given));
  for (const [title, group] of Object.entries(GROUPS)) {
    program.commandsGroup(title);
    for (const [name, define] of Object.entries(group))
      if (!isKnown || name === given) define(adderOf(program), program);
  }
  return program;
}
