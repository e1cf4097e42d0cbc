// The Build stage. It never pushes: each epic's branch is proposed.
import type { Run } from "../../../src/index.ts";
import { Stopped } from "../ask.ts";
import { branchModel } from "../checks/plan.ts";
import { tell } from "../report.ts";
import type { Slot, Work } from "../work.ts";
import type { Site } from "./builder.ts";
import { signAndOffer, together } from "./deliver.ts";
import { buildWave, type Epic } from "./epic.ts";
import { impliedPlan, storyFile } from "./implied.ts";

export async function buildStage(stageRun: Run, work: Work, slot: Slot): Promise<void> {
  const planFolder = work.plan && work.slots.find(({ name }) => name === "plan")?.folder;
  const plan = work.plan ?? (await impliedPlan(stageRun, work, slot));
  const stories = plan.waves.flat();
  const implied = planFolder
    ? {}
    : Object.fromEntries(stories.map((story) => [`stories/${story.id}.md`, storyFile(story)]));
  slot.stage.outputs.push(...Object.keys(implied));
  work.plan = plan;

  const site: Site = { work, slot, accepted: [], excused: new Set(), guidance: [] };
  const all = branchModel(plan, stageRun.id).branches.map(
    (branch): Epic => ({
      ...branch,
      stories: stories.filter(({ epic }) => branch.epics.includes(epic)),
      base: stageRun.start,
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

  const dropped = await signAndOffer(stageRun, site, epics, { implied, storyFolder: planFolder ?? slot.folder });
  const whyNot = [...dropped.values()].join("; ");
  if (dropped.size === epics.length) throw new Stopped(whyNot);
  if (whyNot) slot.note = `${slot.note}, but ${whyNot}`;
  const shipped = epics.filter((epic) => !dropped.has(epic));
  work.built = (await together(stageRun.scope("shipped"), shipped)).built;
}
