// An epic's branch: its stories wave by wave, then its check as a whole.
import { clip, type Proof, type Run } from "../../../src/index.ts";
import type { BranchModel } from "../checks/plan.ts";
import type { Story } from "../data.ts";
import { STAKES } from "../schema.ts";
import { briefOf, buildStory, type Commit, type Site } from "./builder.ts";
import { type Landed, land } from "./story.ts";

export type Epic = BranchModel["branches"][number] & {
  stories: Story[];
  /** The start commit, or the newer one of the base that was merged in. */
  base: Commit;
  tip: Commit;
  landed: Landed[];
  proof?: Proof;
};

/** The stories are built at once, and merged in the plan's order however they finish. */
export async function buildWave(run: Run, site: Site, epics: Epic[], wave: Story[]): Promise<void> {
  const { work, slot } = site;
  const parallel = slot.flags.parallel ?? work.workflow.parallel ?? slot.stage.parallel ?? 1;
  const jobs = wave.flatMap((story) =>
    epics
      .filter(({ stories }) => stories.includes(story))
      .map((epic) => ({ story, epic, brief: briefOf(site, story, epic.tip) })),
  );
  const building = await work.purse.atOnce(
    parallel,
    jobs.map((job) => async () => ({
      ...job,
      built: await buildStory(run.scope(job.story.id), site, job.story, job.brief),
    })),
  );
  for (const finish of building) {
    const job = await finish();
    note(job.epic, await land(run.scope(job.story.id), site, job.story, job, job.epic.tip));
  }
}

function note(epic: Epic, landed: Landed | undefined): void {
  if (!landed) return;
  epic.landed.push(landed);
  epic.tip = landed.epic;
}

/** Work on a whole epic, which answers to all that its stories declared. */
export function storyOfAll({ stories }: Epic, about: Pick<Story, "id" | "title" | "body">): Story {
  const every = (key: "paths" | "done"): string[] => [...new Set(stories.flatMap((story) => story[key]))];
  const highest = STAKES.find((level) => stories.some((story) => story.stakes === level));
  return {
    ...about,
    epic: stories[0]?.epic ?? "",
    depends_on: [],
    paths: every("paths"),
    done: every("done"),
    stakes: highest,
  };
}

/** One more story on top of the epic, built and reviewed like the others. Resolves to what its builder said. */
export async function amend(
  run: Run,
  site: Site,
  epic: Epic,
  about: Pick<Story, "id" | "title" | "body">,
): Promise<string> {
  const story = storyOfAll(epic, about);
  const brief = briefOf(site, story, epic.tip);
  const built = await buildStory(run, site, story, brief);
  if (built.status !== "unchanged") note(epic, await land(run, site, story, { brief, built }, epic.tip));
  return built.said;
}

/** The repository's checks and every story's, on the epic's tip. A failure gets one story to mend it. */
export async function checkEpic(run: Run, site: Site, epic: Epic, fixId: string): Promise<void> {
  if (epic.proof?.passed && epic.proof.commit === epic.tip.commit) return;
  const commands = [...new Set([...(await run.plannedChecks("planned")), ...epic.stories.flatMap(({ done }) => done)])];
  epic.proof = await run.check("whole", epic.tip, commands);
  const { failure } = epic.proof;
  if (!failure || site.excused.has(failure.command)) return;
  await amend(run.scope(fixId), site, epic, {
    id: fixId,
    title: "Make the stories work together",
    body: `Each story passed alone, but with all of them merged \`${failure.command}\` fails:\n\n${clip(failure.lines, 3_000)}`,
  });
  if (epic.tip.commit !== epic.proof.commit) epic.proof = await run.check("whole-again", epic.tip, commands);
}

export function failureOf({ name, proof }: Epic): string[] {
  return proof?.failure ? [`A check failed: ${proof.failure.command}, on ${name} as a whole`] : [];
}
