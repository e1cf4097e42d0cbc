import { Problem } from "../../base/problem.ts";
import { release } from "../../engine/control.ts";
import { gitHubOf } from "../../github/connect.ts";
import { readRun } from "../../views/records.ts";
import { runByHand } from "../by-hand.ts";
import { openContext } from "../context.ts";
import { follow } from "../follow.ts";
import { makeLoop } from "../loop.ts";
import { type Flags, say } from "../output.ts";
import { planWork } from "./work-new.ts";
import { dataOf, findWork, stagesOf } from "./work-run.ts";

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

  const shown = { ...flags, more: stagesOf };
  const isAsked = records.proposals.some(
    ({ effect, status }) => effect.kind === "create-issues" && ["pending", "approved", "applied"].includes(status),
  );
  // Before Build, the work's own run asks, so that it can leave the stories to the queue.
  if (isAsked) say(`The tickets of ${key} are already proposed.`);
  else if (waiting?.held?.name.startsWith("build/")) release(run, "one", { tickets: true });
  else return void (await runByHand(shown, context, await planWork(context, repo, { slug: key, tickets: true })));
  await follow(shown, makeLoop(context, { attended: true }), run);
}
