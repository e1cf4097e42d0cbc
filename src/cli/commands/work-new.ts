import { orNothing } from "../../base/lenient.ts";
import { checkSlackSetUp } from "../../config/audience.ts";
import { jobFor } from "../../config/config.ts";
import type { Repo } from "../../config/schema.ts";
import { decideHere } from "../../schedule/decide-here.ts";
import { findRun } from "../../schedule/open.ts";
import { checkSource, type Plan, planRun } from "../../schedule/plan.ts";
import type { Context } from "../../store/home.ts";
import { runByHand } from "../by-hand.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { follow } from "../follow.ts";
import { makeLoop } from "../loop.ts";
import { say } from "../output.ts";
import { findRepo, withSandboxFlag } from "../repo.ts";
import { ROUTINE, settingsOf, stagesOf, type WorkFlags } from "../work.ts";

interface NewFlags extends WorkFlags {
  scope?: string;
  goal?: string;
  repo?: string;
  again?: boolean;
  sandbox?: boolean;
}

export async function main(flags: NewFlags, slug: string, repo: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { scope, goal, again } = flags;
  const where = withSandboxFlag(findRepo(context.config, repo ?? flags.repo), flags);
  const given = { slug, ...(goal !== undefined && { goal }), ...settingsOf(flags), paced: true };
  const known = findRun(context.home, await planWork(context, where, given));
  const run = known && context.home.run(known.id);
  const before = orNothing(() => run?.checkpoint.read().options) ?? {};
  const shown = { ...flags, more: stagesOf, whole: false };

  // Naming the scope is one way to answer the recommendation.
  const asked =
    !again && run?.proposals.read().find(({ name, status }) => name.startsWith("scope/choose") && status === "pending");
  if (run && asked && scope) {
    if (Object.entries(given).some(([key, value]) => before[key] !== value))
      say(`${slug} keeps the goal and the flags that it was opened with. Add --again for these.`);
    await decideHere(context, run, asked, { verdict: "answer", note: scope, via: "cli" });
    return follow(shown, makeLoop(context, { attended: true }), run);
  }
  // Starting over must not trade the owner's goal for the slug's words.
  const options = {
    ...(before.goal !== undefined && { goal: before.goal }),
    ...given,
    ...(scope !== undefined && { scope }),
  };
  await runByHand(shown, context, await planWork(context, where, options));
}

export async function planWork({ home, config }: Context, repo: Repo, options: Record<string, unknown>): Promise<Plan> {
  const listed = jobFor(config, repo, ROUTINE);
  const job = {
    ...listed,
    options: { ...listed.options, ...options },
    locate: (path: readonly PropertyKey[]) => (String(path[0]) in options ? "The command line" : listed.locate(path)),
  };
  checkSource(config, job);
  checkSlackSetUp(config);
  return planRun(config, job, await catalogueOf(home)(ROUTINE), new Date());
}
