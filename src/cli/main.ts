import { CommanderError } from "commander";
import { print, printProblem } from "./output.ts";
import { makeProgram } from "./program.ts";

makeProgram(process.argv.slice(2))
  .parseAsync()
  .catch((error: unknown) => {
    const json = process.argv.includes("--json");
    if (!(error instanceof CommanderError)) return printProblem(error, { json });
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    const message = error.code === "commander.help" ? "No command was given." : error.message.replace(/^error: /, "");
    if (json && error.exitCode !== 0)
      print({ json }, { error: { message, remedy: "Add --help for usage." } }, () => "");
  });
