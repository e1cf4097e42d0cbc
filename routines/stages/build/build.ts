// The Build stage. It never pushes: each epic's branch is proposed.
import { ownedBy, type Run } from "../../../src/index.ts";
import { branchModel } from "../checks/plan.ts";
import { gate } from "../gate.ts";
import { tell } from "../report.ts";
import { type Slot, Stopped, type Work } from "../work.ts";
import type { Commit, Site } from "./builder.ts";
import { amend, buildWave, checkEpic, type Epic, failureOf } from "./epic.ts";
import { handoffOf, storyBlocks } from "./handoff.ts";
import { impliedPlan, storyFile } from "./implied.ts";
import { offerEpic } from "./offer.ts";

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
    const handoff = handoffOf(run.start, epics, doubts, planFolder ?? slot.folder, work.built.stories);
    await run.step("write", () => run.files.write(slot.folder, { ...implied, "handoff.md": handoff }));
    note = await gate(run, work, slot, {
      doubts,
      blocks: epics.flatMap(storyBlocks),
      commit: epics.length === 1 ? whole.commit : undefined,
    });
  }

  const dropped = new Map<Epic, string>();
  for (const [index, epic] of epics.entries()) {
    const why = await offerEpic(stageRun.scope(`epic-${index + 1}`), site, epic, doubts);
    if (why) dropped.set(epic, why);
  }
  const whyNot = [...dropped.values()].join("; ");
  if (dropped.size === epics.length) throw new Stopped(whyNot);
  if (whyNot) slot.note = `${slot.note}, but ${whyNot}`;
  const unshipped = [...dropped.keys()].flatMap(({ stories }) => stories.map(({ id }) => id));
  if (work.built) work.built.stories = work.built.stories.filter((id) => !unshipped.includes(id));
}

async function doubtsOf(run: Run, epic: Epic): Promise<string[]> {
  const isDeclared = ownedBy(epic.stories.flatMap(({ paths }) => paths));
  const { files } = await run.diff(run.start, epic.tip);
  return [
    ...failureOf(epic),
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
