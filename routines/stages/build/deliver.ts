// From built epics to their branches: Build's gate, the proposals, and the owner's revisions at either.
import { clip, ownedBy, type Run, type Texts } from "../../../src/index.ts";
import { join } from "../../shared/prompts.ts";
import { editsSection, writeFiles } from "../edits.ts";
import { gate } from "../gate.ts";
import type { Shipped } from "../work.ts";
import type { Site } from "./builder.ts";
import { amend, checkEpic, type Epic, failureOf } from "./epic.ts";
import { handoffOf, storyBlocks } from "./handoff.ts";
import { offerEpic } from "./offer.ts";

interface Revision {
  note: string;
  of: Epic[];
}

/** Resolves to the epics whose branches were not made, and why. `implied` is the story file of a skipped Plan. */
export async function signAndOffer(
  stageRun: Run,
  site: Site,
  epics: Epic[],
  { implied, storyFolder }: { implied: Texts; storyFolder: string },
): Promise<Map<Epic, string>> {
  const { work, slot } = site;
  const dropped = new Map<Epic, string>();
  const undecided = new Set(epics);
  let revision: Revision | undefined;
  for (let round = 1; undecided.size > 0; round += 1) {
    const run = stageRun.scope(String(round));
    const standing = epics.filter((epic) => !dropped.has(epic));
    const placeOf = (epic: Epic): [run: Run, suffix: string] => {
      const number = epics.indexOf(epic) + 1;
      return [run.scope(`epic-${number}`), `${round}.${number}`];
    };
    const unheeded = revision ? await revise(run, site, revision, placeOf) : [];
    for (const epic of undecided) {
      const [epicRun, suffix] = placeOf(epic);
      await checkEpic(epicRun, site, epic, `fix-${suffix}`);
    }

    const { built, conflicts } = await together(run, standing);
    work.built = built;
    const shared = [...site.accepted, ...conflicts];
    const own = new Map<Epic, string[]>();
    for (const epic of undecided) own.set(epic, await doubtsOf(run, epic));
    const doubts = [...unheeded, ...shared, ...[...own.values()].flat()];
    const handoff = handoffOf(standing, doubts, storyFolder, built.stories);
    await writeFiles(run, "write", slot, { ...implied, "handoff.md": handoff });
    const commit = standing.length === 1 ? built.commit : undefined;
    const note = await gate(run, work, slot, { doubts, blocks: standing.flatMap(storyBlocks), commit });
    revision = note === undefined ? undefined : { note, of: [...undecided] };

    for (const epic of undecided) {
      if (revision) break;
      const offered = await offerEpic(placeOf(epic)[0], site, epic, [...shared, ...(own.get(epic) ?? [])]);
      if (offered.is === "revised") revision = { note: offered.note, of: [epic] };
      else undecided.delete(epic);
      if (offered.is === "dropped") dropped.set(epic, offered.why);
    }
  }
  return dropped;
}

/** Resolves to a doubt if the note changed nothing. What was signed is signed no longer. */
async function revise(
  run: Run,
  site: Site,
  { note, of }: Revision,
  placeOf: (epic: Epic) => [run: Run, suffix: string],
): Promise<string[]> {
  const { work, slot } = site;
  Object.assign(slot, { signed: undefined, note: "being revised" });
  const edits = await editsSection(run, work, slot);
  const before = of.map(({ tip }) => tip.commit);
  const said: string[] = [];
  for (const epic of of) {
    const [epicRun, suffix] = placeOf(epic);
    const body = join(
      `The owner read the built epic, "${epic.title}", and asks for this. If none of it concerns this epic, change nothing.`,
      note,
      edits,
    );
    const about = { id: `revision-${suffix}`, title: "Revise as the owner asks", body };
    said.push(await amend(epicRun.scope("revise"), site, epic, about));
  }
  const isSame = of.every(({ tip }, index) => tip.commit === before[index]);
  return isSame ? [`Your note changed nothing. The builder said: ${clip(said.join(" "), 600)}`] : [];
}

async function doubtsOf(run: Run, epic: Epic): Promise<string[]> {
  const isDeclared = ownedBy(epic.stories.flatMap(({ paths }) => paths));
  const { files } = await run.diff(epic.base, epic.tip);
  return [
    ...failureOf(epic),
    ...files.filter(({ path }) => !isDeclared(path)).map(({ path }) => `An undeclared path changed: ${path}`),
  ];
}

/** One commit that holds every epic, for later stages to read. It is never proposed. */
export async function together(run: Run, epics: Epic[]): Promise<{ built: Shipped; conflicts: string[] }> {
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
  const stories = epics.flatMap(({ stories, landed }) =>
    stories.filter((each) => landed.some(({ story }) => story === each)),
  );
  return { built: { commit: whole.commit, stories: stories.map(({ id }) => id) }, conflicts: [...conflicts] };
}
