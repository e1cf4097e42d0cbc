// One story, from its builder to its place in the epic.
import { clip, type Run } from "../../../src/index.ts";
import { type Brief, type Built, build, type Review } from "../../shared/build.ts";
import type { Story } from "../data.ts";
import { idOf } from "../interview.ts";
import { bullets, compose, contextOf, section } from "../prompt.ts";
import { tell } from "../report.ts";
import { reviewerOf, voiceOf } from "../voice.ts";
import { type Slot, Stopped, says, type Work } from "../work.ts";
import { describeVerdict, review } from "./review.ts";

/** How often a refusal goes back to the builder before the owner is asked. */
const MOST_FIXES = 2;

export type Commit = { commit: string };

/** What Build's parts work with. */
export interface Site {
  work: Work;
  slot: Slot;
  /** What the owner chose to live with. */
  accepted: string[];
}

export interface Landed {
  story: Story;
  branch: string;
  /** The story's one commit. */
  commit: string;
  /** The epic, with the story merged. */
  epic: Commit;
  verdict: Review;
}

function textOf({ id, title, body, paths }: Story): string {
  return compose(`Story ${id}: ${title}`, body, `paths: ${paths.join(", ")}`);
}

export function briefOf({ work, slot }: Site, story: Story, from: Commit): Brief {
  const { id, title, done } = story;
  return {
    goal: compose(textOf(story), section("How to build it", compose(slot.stage.template, work.workflow.guidance))),
    criteria: [{ text: `Every acceptance criterion of story ${id} holds`, check: done.at(-1) }],
    checks: done,
    background: contextOf(work, slot),
    message: `${title}\n\nStory ${id} of ${work.slug}.`,
    from: { commit: from.commit },
    explore: false,
    reviewer: false,
    ...voiceOf(slot),
  };
}

/** Merges a built story into the epic, and has it reviewed there. Undefined if it changed nothing. */
export async function land(
  run: Run,
  site: Site,
  story: Story,
  first: { brief: Brief; built: Built },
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
    const asked = { ...brief, goal: textOf(story), ...voice };
    const verdict = await review(run.scope(`review-${round}`), asked, { before: epic, after: merged, said });
    await tell(run, work, `${story.id} was ${describeVerdict(verdict)}`);
    const objections = `The reviewer refused it:\n${bullets(verdict.findings)}`;
    const note =
      verdict.approved || round <= MOST_FIXES
        ? ""
        : await askOwner(run, `refused-${round}`, story, clip(objections, 2_000), true);
    if (verdict.approved || note === undefined) {
      if (!verdict.approved)
        accepted.push(`${story.id} was accepted over its reviewer's refusal: ${verdict.findings.join(" ")}`);
      await run.branch("branch", branch, commit);
      return { story, branch, commit: commit.commit, epic: merged, verdict };
    }

    const fixRun = run.scope(`fix-${round}`);
    const fixBrief = {
      ...brief,
      from: merged,
      note: compose(
        objections,
        "Mend each finding that is right. Where one is wrong, say why.",
        section("The owner says", note),
      ),
    };
    const built = await build(fixRun, fixBrief);
    said = built.said;
    const fixed = built.change && (await seeThrough(fixRun, site, story, fixBrief, built));
    if (!fixed) continue;
    commit = await recommit(fixRun, "squash", brief, fixed, [epic]);
    merged = await merge(fixRun.scope("merge"), site, story, epic, commit);
  }
}

/** A merge commit on the epic. An agent resolves any conflict, and the checks run on its result. */
export async function merge(
  run: Run,
  site: Site,
  story: Story,
  epic: Commit,
  other: Commit,
  message = `Merge story ${story.id}: ${story.title}`,
): Promise<Commit> {
  const merged = await run.change("try", message, () => {}, { from: epic, merge: other });
  if (!merged?.conflicts.length) return merged ?? epic;
  run.progress(`${story.id} conflicts in ${merged.conflicts.join(", ")}`);
  const brief = { ...briefOf(site, story, epic), merge: { commit: other.commit }, message };
  return (await seeThrough(run, site, story, brief, await build(run.scope("resolve"), brief))) ?? epic;
}

/** Asks the owner for as long as a build does not pass. The result is one commit on the brief's parents. */
async function seeThrough(run: Run, site: Site, story: Story, brief: Brief, first: Built): Promise<Commit | undefined> {
  let built = first;
  let { change, failure } = first;
  for (let round = 1; ; round += 1) {
    site.work.answers.push(...built.answers.map((given) => ({ ...given, id: idOf(given.question) })));
    if (built.status === "built") break;
    const trouble = failure
      ? `${brief.merge ? "Its merge conflicts, and after the agent's tries" : "After the builder's tries"} ${failure.command ?? `the ${failure.gate} gate`} still fails:\n${clip(failure.lines, 1_200)}`
      : `Its builder changed nothing, and said: ${clip(built.said, 600)}`;
    const note = await askOwner(
      run,
      `stuck-${round}`,
      story,
      trouble,
      failure?.gate !== "conflicts" && failure?.gate !== "secrets",
    );
    if (note === undefined) {
      site.accepted.push(
        `${story.id} was accepted although ${failure ? `${failure.command ?? failure.gate} failed` : "nothing was changed"}.`,
      );
      break;
    }
    const origin = change ? { from: change, merge: undefined } : {};
    built = await build(run.scope(`again-${round}`), {
      ...brief,
      ...origin,
      note: compose(brief.note, trouble, section("The owner says", note)),
    });
    if (built.change) ({ change, failure } = built);
  }
  const parents = [brief.from ?? run.start, ...(brief.merge ? [brief.merge] : [])];
  return change && (change === first.change ? change : recommit(run, "recommit", brief, change, parents));
}

/** The same files as one commit on `parents`, with the tries left out of history. */
async function recommit(
  run: Run,
  name: string,
  { message = name }: Brief,
  files: Commit,
  parents: Commit[],
): Promise<Commit> {
  const [from = run.start] = parents;
  return (await run.change(name, message, () => {}, { from, merge: files, parents })) ?? from;
}

/** The owner's guidance, or undefined if they accept things as they are. */
async function askOwner(
  run: Run,
  name: string,
  { id, title }: Story,
  trouble: string,
  canAccept: boolean,
): Promise<string | undefined> {
  const accept = canAccept ? ' "accept" to go on with it as it is, or' : "";
  const answer = await run.ask(
    name,
    `Story ${id} (${title}) is stuck. ${trouble}\nSay what the builder should do, or answer${accept} "stop" to end the work.`,
  );
  if (says(answer, "stop")) throw new Stopped(`story ${id} was given up`);
  return canAccept && says(answer, "accept") ? undefined : answer;
}
