import { type Command, Option } from "commander";
import { type Add, collect, type Group } from "./define.ts";

function decide(add: Add, usage: string, summary: string, ...examples: string[]): Command {
  const verdict = usage.split(" ")[0];
  return add(usage, summary, () => import("../commands/decide.ts"), ...examples)
    .addOption(
      new Option("--verdict <verdict>")
        .default(verdict)
        .choices([verdict ?? ""])
        .hideHelp(),
    )
    .option("--proposal <name>", "which one, if the run has several waiting");
}

export const DECIDE: Group = {
  approve: (add) =>
    decide(add, "approve <run>", "approve a run's proposal, and do it", "3f9a1c").option(
      "--through-merge",
      "also grant that pull request's later pushes and its merge",
    ),
  reject: (add) =>
    decide(add, "reject <run> [reason...]", "reject a run's proposal", "3f9a1c", '3f9a1c "not before the release"'),
  revise: (add) =>
    decide(add, "revise <run> [note...]", "send a proposal back with a note", "3f9a1c --without lodash").option(
      "--without <name>",
      "leave this update out",
      collect,
    ),
  answer: (add) => decide(add, "answer <run> <text...>", "answer a run's question", '3f9a1c "low, normal and high"'),
  grant: (add) =>
    add(
      "grant [routine] [repo]",
      "approve in advance, within bounds; alone, list the grants",
      () => import("../commands/grant.ts"),
      "queue app --effects open-pr,push,merge --for 7d --max 20",
    )
      .option("--effects <kinds>", "which effects, with commas between")
      .option("--for <span>", "how long, such as 7d")
      .option("--max <count>", "how many effects in all"),
  revoke: (add) =>
    add(
      "revoke [grant] [repo]",
      "end grants at once, by id, routine or run (default: all)",
      () => import("../commands/revoke.ts"),
      "5c01d2aa",
      "queue app",
    ),
};
