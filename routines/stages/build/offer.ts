// An epic's branch reaches the user's repository only through a proposal.
import { openPullRequest, Problem, type Run, shortCommit } from "../../../src/index.ts";
import { editRisks } from "../../shared/risks.ts";
import { tell } from "../report.ts";
import { says } from "../work.ts";
import type { Site } from "./builder.ts";
import { checkEpic, type Epic, failureOf, storyOfAll } from "./epic.ts";
import { storyBlocks } from "./handoff.ts";
import { merge } from "./story.ts";

/** Resolves to why the branch was not made, or to undefined if it was. */
export async function offerEpic(epicRun: Run, site: Site, epic: Epic, doubts: string[]): Promise<string | undefined> {
  const signed = epic.tip.commit;
  const { files } = await epicRun.diff(epicRun.start, epic.tip);
  const risks = [
    ...editRisks(files, epic.proof?.planned ?? []),
    "Agents wrote and reviewed this change: read the diff.",
  ];
  for (let round = 1; ; round += 1) {
    const run = epicRun.scope(`offer-${round}`);
    await tell(run, site.work, epic.title, { blocks: storyBlocks(epic) });
    const caughtUp =
      epic.tip.commit === signed
        ? []
        : [
            `${run.start.base} moved on and was merged in, so ${shortCommit(epic.tip.commit)} is newer than what was signed.`,
          ];
    const { status, note } = await run.propose("branch", {
      effect: openPullRequest(epic.tip, { branch: epic.name, title: epic.title }),
      risk: [...new Set([...caughtUp, ...failureOf(epic), ...site.accepted, ...doubts]), ...risks],
      needsPerson: epic.landed.some(({ verdict }) => !verdict.approved) ? "A story's reviewer refused it." : undefined,
    });
    if (status === "applied") return undefined;
    if (status === "failed")
      throw new Problem(
        `${epic.name} was approved, but not made: ${note}`,
        "Put that right, then run `sereno resume`.",
      );
    if (status !== "stale") return `${epic.name} was rejected`;
    if (await catchUp(run, site, epic, `catch-up-${round}`)) continue;
    const answer = await run.ask(
      "stale",
      `${epic.name} was approved, but could not be made. ${note}\nPut that right and answer "again" to have it proposed again, or answer "stop" to give this branch up.`,
    );
    if (says(answer, "stop")) return `${epic.name} was approved, but could not be made. ${note}`;
  }
}

/** Work of days can outlast its base, which is then merged in and checked. False if the base has nothing new. */
async function catchUp(run: Run, site: Site, epic: Epic, fixId: string): Promise<boolean> {
  const { base } = run.start;
  const moved = await run.fetch("base", base);
  if (!moved) return false;
  const body = `The epic is built. Bring in what has changed on ${base} since.`;
  const story = storyOfAll(epic, { id: "catch-up", title: epic.title, body });
  const { commit } = await merge(run.scope("merge"), site, story, epic.tip, moved, `Merge ${base} into ${epic.name}`);
  if (commit === epic.tip.commit) return false;
  epic.tip = { commit };
  await checkEpic(run, site, epic, fixId);
  return true;
}
