import { CommanderError } from "commander";
import { printProblem } from "./output.ts";
import { makeProgram } from "./program.ts";

makeProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else printProblem(error, { json: process.argv.includes("--json") });
  });
