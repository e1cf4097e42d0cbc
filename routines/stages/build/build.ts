// The Build stage. It never pushes: each epic's branch is proposed.
import { type Block, list, openPullRequest, ownedBy, Problem, type Run, shortCommit } from "../../../src/index.ts";
import { editRisks } from "../../shared/risks.ts";
import { branchModel } from "../checks/plan.ts";
import { gate } from "../gate.ts";
import { tell } from "../report.ts";
import { type Slot, Stopped, type Work } from "../work.ts";
import { amend, buildWave, checkEpic, type Epic, storyOfAll } from "./epic.ts";
import { handoffOf, storyLine } from "./handoff.ts";
import { impliedPlan, storyFile } from "./implied.ts";
import { type Commit, merge, type Site } from "./story.ts";

export async function buildStage(stageRun: Run, work: Work, slot: Slot): Promise<void> {
  const planFolder = work.plan && work.slots.find(({ name }) => name === "plan")?.folder;
  const plan = work.plan ?? (await impliedPlan(stageRun, work, slot));
  const stories = plan.waves.flat();
  const implied = planFolder
    ? {}
    : Object.fromEntries(stories.map((story) => [`stories/${story.id}.md`, storyFile(story)]));
  slot.stage.outputs.push(...Object.keys(implied));
  work.plan = plan;

  const site: Site = { work, slot, accepted: [] };
  const all = branchModel(plan, stageRun.id).branches.map(
    (branch): Epic => ({
      ...branch,
      stories: stories.filter(({ epic }) => branch.epics.includes(epic)),
      tip: stageRun.start,
      landed: [],
    }),
  );
  for (const [index, wave] of plan.waves.entries()) {
    slot.note = `wave ${index + 1} of ${plan.waves.length}`;
    if (plan.waves.length > 1) await tell(stageRun, work, `Build is at ${slot.note}`);
    await buildWave(stageRun.scope(`wave-${index + 1}`), site, all, wave);
  }
  const epics = all.filter(({ landed }) => landed.length > 0);
  if (epics.length === 0) throw new Stopped("no story changed anything");

  let note: string | undefined;
  let doubts: string[] = [];
  for (let round = 1; !slot.signed; round += 1) {
    const run = stageRun.scope(String(round));
    for (const [index, epic] of epics.entries()) {
      const [epicRun, suffix] = [run.scope(`epic-${index + 1}`), `${round}.${index + 1}`];
      const body = `The owner read the built epic, "${epic.title}", and asks for this. If none of it concerns this epic, change nothing.\n\n${note}`;
      if (note)
        await amend(epicRun.scope("revise"), site, epic, {
          id: `revision-${suffix}`,
          title: "Revise as the owner asks",
          body,
        });
      await checkEpic(epicRun, site, epic, `fix-${suffix}`);
    }
    const { whole, conflicts } = await together(run, epics);
    work.built = {
      commit: whole.commit,
      stories: stories
        .map(({ id }) => id)
        .filter((id) => epics.some(({ landed }) => landed.some(({ story }) => story.id === id))),
    };
    doubts = [...site.accepted, ...conflicts, ...(await Promise.all(epics.map((epic) => doubtsOf(run, epic)))).flat()];
    const handoff = handoffOf(epics, doubts, planFolder ?? slot.folder, work.built.stories);
    await run.step("write", () => run.files.write(slot.folder, { ...implied, "handoff.md": handoff }));
    note = await gate(run, work, slot, {
      doubts,
      blocks: epics.flatMap(storyBlocks),
      commit: epics.length === 1 ? whole.commit : undefined,
    });
  }

  const proposed: boolean[] = [];
  for (const [index, epic] of epics.entries())
    proposed.push(await proposeEpic(stageRun.scope(`epic-${index + 1}`), site, epic, doubts));
  if (!proposed.includes(true)) throw new Stopped("no branch was approved");
  const dropped = epics.filter((_, index) => !proposed[index]).flatMap(({ stories }) => stories.map(({ id }) => id));
  if (work.built) work.built.stories = work.built.stories.filter((id) => !dropped.includes(id));
}

function storyBlocks({ title, landed }: Epic): Block[] {
  return list(`Built: ${title}`, landed.map(storyLine));
}

async function doubtsOf(run: Run, { name, tip, stories, proof }: Epic): Promise<string[]> {
  const isDeclared = ownedBy(stories.flatMap(({ paths }) => paths));
  const { files } = await run.diff(run.start, tip);
  return [
    ...(proof?.failure ? [`A check failed: ${proof.failure.command}, on ${name} as a whole`] : []),
    ...files.filter(({ path }) => !isDeclared(path)).map(({ path }) => `An undeclared path changed: ${path}`),
  ];
}

/** One commit that holds every epic, for later stages to read. It is never proposed. */
async function together(run: Run, epics: Epic[]): Promise<{ whole: Commit; conflicts: string[] }> {
  let whole = epics[0]?.tip ?? run.start;
  const conflicts = new Set<string>();
  for (const [index, { tip }] of epics.slice(1).entries()) {
    const merged = await run.change(`together-${index + 1}`, "Read the epics together", () => {}, {
      from: whole,
      merge: tip,
    });
    for (const path of merged?.conflicts ?? [])
      conflicts.add(`The epics' branches conflict with each other in ${path}.`);
    whole = merged ?? whole;
  }
  return { whole, conflicts: [...conflicts] };
}

/** Work of days can outlast its base. Then the base is merged in and checked, and the owner is asked again. */
async function proposeEpic(epicRun: Run, site: Site, epic: Epic, doubts: string[]): Promise<boolean> {
  const { base } = epicRun.start;
  const { files } = await epicRun.diff(epicRun.start, epic.tip);
  const risks = [
    ...editRisks(files, epic.proof?.planned ?? []),
    "Agents wrote and reviewed this change: read the diff.",
  ];
  for (let round = 1; ; round += 1) {
    const run = epicRun.scope(`offer-${round}`);
    await tell(run, site.work, epic.title, { blocks: storyBlocks(epic) });
    const caughtUp =
      round > 1
        ? [`${base} moved on and was merged in, so ${shortCommit(epic.tip.commit)} is newer than what was signed.`]
        : [];
    const { status, note } = await run.propose("branch", {
      effect: openPullRequest(epic.tip, { branch: epic.name, title: epic.title }),
      risk: [...new Set([...caughtUp, ...site.accepted, ...doubts]), ...risks],
    });
    if (status === "failed")
      throw new Problem(
        `${epic.name} was approved, but not made: ${note}`,
        "Put that right, then run `sereno resume`.",
      );
    if (status !== "stale") return status === "applied";
    const moved = await run.fetch("base", base);
    const story = storyOfAll(epic, {
      id: "catch-up",
      title: epic.title,
      body: `The epic is built. Bring in what has changed on ${base} since.`,
    });
    const merged =
      moved && (await merge(run.scope("merge"), site, story, epic.tip, moved, `Merge ${base} into ${epic.name}`));
    if (!merged || merged.commit === epic.tip.commit) return false;
    epic.tip = merged;
    await checkEpic(run, site, epic, `catch-up-${round}`);
  }
}
