import { queueOptions } from "../../../routines/queue/options.ts";
import { Problem } from "../../base/problem.ts";
import { validate } from "../../base/validate.ts";
import { jobFor } from "../../config/config.ts";
import { release, resume } from "../../engine/control.ts";
import { gitHubOf } from "../../github/connect.ts";
import { findRun } from "../../schedule/open.ts";
import { ownerOf } from "../../schedule/start.ts";
import type { ProposalStatus } from "../../store/records/proposal.ts";
import type { RunStore } from "../../store/run.ts";
import { readRun } from "../../views/records.ts";
import { runByHand } from "../by-hand.ts";
import { openContext } from "../context.ts";
import { follow } from "../follow.ts";
import { makeLoop } from "../loop.ts";
import { type Flags, say } from "../output.ts";
import { dataOf, findWork, stagesOf } from "../work.ts";
import { planWork } from "./work-new.ts";

export async function main(flags: Flags & { again?: boolean }, slug: string | undefined): Promise<void> {
  const context = openContext(flags);
  const run = findWork(context.home, slug);
  const records = readRun(run);
  const { repo, start, waiting, key } = records.checkpoint;
  const data = dataOf(records);
  if (!data?.signed || !start)
    throw new Problem(
      `${key} has no signed plan and no chosen prototype to make tickets from.`,
      "`sereno work status` shows where it stands.",
    );
  if (!gitHubOf(context, repo, start))
    throw new Problem(
      "Tickets are GitHub issues, and there is no way to GitHub.",
      "Set GITHUB_TOKEN, and `github:` if the remote does not name the repository.",
    );

  const queue = jobFor(context.config, repo, "queue");
  const { labels } = validate(queueOptions, queue.options, queue.locate, "Correct that line.");
  const tickets = { of: run.id, label: labels.ready };
  const plan = await planWork(context, repo, { slug: key, tickets });
  const apart = findRun(context.home, plan);
  const asker = [run, ...(apart ? [context.home.run(apart.id)] : [])].find((each) => standingOf(each));
  const shown = { ...flags, more: stagesOf };
  // Not even --again asks twice for issues that may exist.
  if (asker && standingOf(asker) === "failed") resume(context, asker, await ownerOf(context), { repo });
  else if (asker) say(`The tickets of ${key} are already proposed.`);
  // Before Build, the work's own run asks, so that it can leave the stories to the queue.
  else if (waiting?.held?.name.startsWith("build/")) release(run, "one", { tickets });
  else return void (await runByHand(shown, context, plan));
  await follow(shown, makeLoop(context, { attended: true }), asker ?? run);
}

/** The status of the run's proposal of tickets, unless there is none or it came to nothing. */
function standingOf(run: RunStore): ProposalStatus | undefined {
  const stands = ["pending", "approved", "applied", "failed"];
  return run.proposals.read().find(({ effect, status }) => effect.kind === "create-issues" && stands.includes(status))
    ?.status;
}
