// A built story takes its place in the epic: the merge, then the review.
import { clip, type Run } from "../../../src/index.ts";
import type { Built, Review } from "../../shared/build.ts";
import { join, section } from "../../shared/prompts.ts";
import type { Story } from "../data.ts";
import { bullets } from "../prompt.ts";
import { tell } from "../report.ts";
import { reviewerOf } from "../voice.ts";
import {
  askOwner,
  briefOf,
  buildStory,
  type Checked,
  type Commit,
  goalOf,
  type Job,
  recommit,
  type Site,
  seeThrough,
} from "./builder.ts";
import { describeVerdict, review } from "./review.ts";

/** How often a refusal goes back to the builder before the owner is asked. */
const MOST_FIXES = 2;

export interface Landed {
  story: Story;
  branch: string;
  /** The story's one commit. */
  commit: string;
  /** The epic, with the story merged. */
  epic: Commit;
  verdict: Review;
  /** The router judged that it could change production, move money or lose data. */
  risky: boolean;
}

/** Merges a built story into the epic, and has it reviewed there. Undefined if it changed nothing. */
export async function land(
  run: Run,
  site: Site,
  story: Story,
  first: { brief: Job; built: Built },
  epic: Commit,
): Promise<Landed | undefined> {
  const { work, slot, accepted } = site;
  const { brief } = first;
  const branch = `story/${run.id}-${story.id}`;
  let commit = await seeThrough(run.scope("build"), site, story, brief, first.built);
  if (!commit) return undefined;
  let merged = await merge(run.scope("merge"), site, story, epic, commit);
  let said = first.built.said;
  for (let round = 1; ; round += 1) {
    const voice = reviewerOf(slot, work.workflow, story.stakes);
    const asked = { ...brief, goal: goalOf(site, story), ...voice };
    const verdict = await review(run.scope(`review-${round}`), asked, { before: epic, after: merged, said });
    await tell(run, work, `${story.id} was ${describeVerdict(verdict)}`);
    const objections = `The reviewer refused it:\n${bullets(verdict.findings)}`;
    const note =
      verdict.approved || round <= MOST_FIXES
        ? ""
        : await askOwner(run.scope(`refused-${round}`), site, story, clip(objections, 2_000), true);
    if (verdict.approved || note === undefined) {
      if (!verdict.approved)
        accepted.push(`${story.id} was accepted over its reviewer's refusal: ${verdict.findings.join(" ")}`);
      await run.branch("branch", branch, commit);
      return {
        story,
        branch,
        commit: commit.commit,
        epic: { commit: merged.commit },
        verdict,
        risky: first.built.risky,
      };
    }

    const fixRun = run.scope(`fix-${round}`);
    const fixBrief = {
      ...brief,
      from: { commit: merged.commit },
      note: join(
        objections,
        "Mend each finding that is right. Where one is wrong, say why.",
        section("The owner says", note),
      ),
    };
    const built = await buildStory(fixRun, site, story, fixBrief);
    said = built.said;
    const fixed = built.change && (await seeThrough(fixRun, site, story, fixBrief, built));
    if (!fixed) continue;
    commit = { ...fixed, commit: (await recommit(fixRun, "squash", brief, fixed, [epic])).commit };
    merged = await merge(fixRun.scope("merge"), site, story, epic, commit);
  }
}

/** A merge commit on the epic. An agent resolves any conflict, and the checks run on its result. */
export async function merge(
  run: Run,
  site: Site,
  story: Story,
  epic: Commit,
  other: Checked,
  message = `Merge story ${story.id}: ${story.title}`,
): Promise<Checked> {
  const merged = await run.change("try", message, () => {}, { from: epic, merge: other });
  if (!merged?.conflicts.length) return { commit: (merged ?? epic).commit, proof: other.proof };
  run.progress(`${story.id} conflicts in ${merged.conflicts.join(", ")}`);
  const brief = { ...briefOf(site, story, epic), merge: { commit: other.commit }, message };
  const resolved = await buildStory(run.scope("resolve"), site, story, brief);
  return (await seeThrough(run, site, story, brief, resolved)) ?? { commit: epic.commit };
}
