// An epic's branch reaches the user's repository only through a proposal.
import { type Line, openPullRequest, Problem, type Run, shortCommit } from "../../../src/index.ts";
import { editRisks, otherRisks } from "../../shared/risks.ts";
import { says } from "../ask.ts";
import { shortened } from "../gist.ts";
import { tell } from "../report.ts";
import type { Site } from "./builder.ts";
import { checkEpic, type Epic, failureOf, storyOfAll } from "./epic.ts";
import { storyBlocks } from "./handoff.ts";
import { merge } from "./story.ts";

export type Offered = { is: "made" } | { is: "dropped"; why: string } | { is: "revised"; note: string };

export async function offerEpic(epicRun: Run, site: Site, epic: Epic, doubts: string[]): Promise<Offered> {
  const signed = epic.tip.commit;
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
      risk: [...new Set([...caughtUp, ...failureOf(epic), ...site.accepted, ...doubts]), ...(await risksOf(run, epic))],
      revise: "What should Build change?",
      needsPerson: epic.landed.some(({ verdict }) => !verdict.approved) ? "A story's reviewer refused it." : undefined,
    });
    if (status === "applied") return { is: "made" };
    if (status === "revised") return { is: "revised", note: note ?? "" };
    if (status === "failed")
      throw new Problem(
        `${epic.name} was approved, but not made: ${note}`,
        "Put that right, then run `sereno resume`.",
      );
    if (status !== "stale") return { is: "dropped", why: `${epic.name} was rejected` };
    if (await catchUp(run, site, epic, `catch-up-${round}`)) continue;
    const why = `${epic.name} was approved, but could not be made. ${note}`;
    const question = `${why}\nPut that right and answer "again" to have it proposed again, or answer "stop" to give this branch up.`;
    if (says(await run.ask("stale", question), "stop")) return { is: "dropped", why };
  }
}

/** After an automatic gate, this is the first that a person hears of the reviewers' doubts. */
async function risksOf(run: Run, { base, tip, proof, landed }: Epic): Promise<Line[]> {
  const { files } = await run.diff(base, tip);
  const findings = landed.flatMap(({ story, verdict }) =>
    verdict.approved ? verdict.findings.map((finding) => `${story.id}: ${finding}`) : [],
  );
  const review = { approved: true, findings: shortened(findings) };
  return [
    ...editRisks(files, proof?.planned ?? []),
    ...otherRisks({ review, risky: landed.some(({ risky }) => risky) }),
  ];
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
  Object.assign(epic, { base: moved, tip: { commit } });
  await checkEpic(run, site, epic, fixId);
  return true;
}
