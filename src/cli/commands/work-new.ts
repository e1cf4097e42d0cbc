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
import { findRepo, withSandboxFlag } from "../repo.ts";
import { ROUTINE, settingsOf, stagesOf, type WorkFlags } from "./work-run.ts";

interface NewFlags extends WorkFlags {
  scope?: string;
  goal?: string;
  repo?: string;
  again?: boolean;
  sandbox?: boolean;
}

export async function main(flags: NewFlags, slug: string, repo: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { scope, goal } = flags;
  const options = {
    slug,
    ...(scope !== undefined && { scope }),
    ...(goal !== undefined && { goal }),
    ...settingsOf(flags),
    paced: true,
  };
  const plan = await planWork(context, withSandboxFlag(findRepo(context.config, repo ?? flags.repo), flags), options);

  // Naming the scope is one way to answer the recommendation.
  const known = flags.again ? undefined : findRun(context.home, plan);
  const run = known && context.home.run(known.id);
  const asked = run?.proposals
    .read()
    .find(({ name, status }) => name.startsWith("scope/choose") && status === "pending");
  const shown = { ...flags, more: stagesOf, whole: false };
  if (!run || !asked || !scope) return void (await runByHand(shown, context, plan));
  await decideHere(context, run, asked, { verdict: "answer", note: scope, via: "cli" });
  await follow(shown, makeLoop(context, { attended: true }), run);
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
