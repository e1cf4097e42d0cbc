import type { Command } from "commander";
import type { Add } from "./define.ts";

/** `add` makes a subcommand of `work`. */
export function addWorkCommands(add: Add): void {
  const withVoice = (command: Command): Command =>
    command
      .option("--model <model>", "small, middle, large or a model's name, for every agent and reviewer")
      .option("--effort <effort>", "low, medium, high, xhigh or max, likewise")
      .option("--parallel <count>", "how many stories of a wave are built at once");
  withVoice(
    add(
      "new <slug> [repo]",
      "start a piece of work",
      () => import("../commands/work-new.ts"),
      'note-priority --scope feature --goal "Let a note have a priority"',
      'slow-list ~/code/app --goal "list takes 4 s"      (recommends a scope)',
    )
      .option("--goal <text>", "what you want (default: the slug's words)")
      .option(
        "--scope <scope>",
        "feature, bugfix, integration, refactor, migration, performance, security-patch, upgrade, hotfix, prototype, docs, spike or retro",
      )
      .option("--repo <repo>", "the same as the second argument"),
  )
    .option("--again", "start this slug over")
    .option("--no-sandbox", "run agents and checks with your own access");
  withVoice(add("next [slug]", "run one stage", async () => (await import("../commands/work-go.ts")).next));
  withVoice(
    add(
      "auto [slug]",
      "go on until a person is needed, and again after each answer",
      async () => (await import("../commands/work-go.ts")).auto,
    ),
  );
  add("status [slug]", "show where it stands", () => import("../commands/work-status.ts"));
  add(
    "tickets [slug]",
    "propose a signed plan, or a chosen prototype, as issues for the queue",
    () => import("../commands/work-tickets.ts"),
  ).option("--again", "ask afresh after a rejection");
}
