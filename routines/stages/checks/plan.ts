// Reads Plan's files into data that Build can follow, or says by file and line why it cannot.
import * as z from "zod";
import { BadInput, type Locate, oneOrMany, parseYaml, type Texts, validate } from "../../../src/index.ts";
import type { Story } from "../data.ts";
import { money, stakes, text } from "../schema.ts";
import { titleOf } from "./markdown.ts";

const MOST_STORIES = 50;

const id = z.union([z.string(), z.number()], "must be an id such as S1").transform(String).pipe(z.string());
const some = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  oneOrMany(item).refine((items) => items.length > 0, "must not be empty");

const frontMatter = z.strictObject({
  title: text,
  epic: id,
  depends_on: oneOrMany(id)
    .nullish()
    .transform((ids) => ids ?? []),
  paths: some(text.refine((path) => !path.includes(", "), "holds a comma: put a list in [brackets]")),
  done: some(text),
  stakes: stakes.optional(),
});
const wavesFile = z.strictObject({ waves: some(some(id)) });
const budgetFile = z.strictObject({ stories: z.record(z.string(), money) });

export interface Plan {
  epics: { id: string; title: string }[];
  /** In the order of merging. */
  waves: Story[][];
  /** Dollars for all the stories. Undefined where Plan was skipped. */
  budget: number | undefined;
}

export function readPlan(files: Texts): { plan?: Plan; faults: string[] } {
  const faults: string[] = [];
  function read<T>(
    schema: z.ZodType<T>,
    name: string,
    yaml = files[name] ?? "",
  ): { value: T; locate: Locate } | undefined {
    try {
      const { value, locate } = parseYaml(yaml, name);
      return { value: validate(schema, value ?? {}, locate, ""), locate };
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      faults.push(...[error.message, error.remedy].filter(Boolean).join(". ").split("\n"));
      return undefined;
    }
  }
  const inFolder = (folder: string): { id: string; name: string; markdown: string }[] =>
    Object.entries(files).flatMap(([name, markdown]) => {
      if (!name.startsWith(folder)) return [];
      const found = /^\w+\/(\w[\w-]{0,39})\.md$/.exec(name)?.[1];
      if (!found) faults.push(`${name}:1: name it ID.md, with up to 40 letters, digits and - as its id`);
      return found ? [{ id: found, name, markdown }] : [];
    });

  const epics = inFolder("epics/").map(({ id, markdown }) => ({ id, title: titleOf(markdown) ?? id }));
  const written = inFolder("stories/");
  if (written.length > MOST_STORIES) return { faults: [`stories/: a plan takes ${MOST_STORIES} stories at most`] };
  const stories = written.flatMap(({ id, name, markdown }) => {
    // The opening line stays, so that YAML's lines are the file's.
    const [, yaml, body = ""] = /^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n(.*))?$/s.exec(markdown) ?? [];
    if (!yaml) faults.push(`${name}:1: it must start with front matter between two lines of ---`);
    const found = yaml ? read(frontMatter, name, yaml) : undefined;
    return found ? [{ story: { ...found.value, id, body: body.trim() }, locate: found.locate }] : [];
  });
  const [waves, budget] = [read(wavesFile, "waves.yml"), read(budgetFile, "budget.yml")];
  if (!waves || !budget || faults.length > 0) return { faults };

  const byId = new Map(stories.map(({ story }) => [story.id, story]));
  const listed = waves.value.waves;
  const costs = new Map(Object.entries(budget.value.stories));
  const waveOf = (story: string): number => listed.findIndex((wave) => wave.includes(story));
  const cycle = findCycle(byId);
  for (const [index, wave] of listed.entries()) {
    for (const [at, story] of wave.entries()) {
      const place = waves.locate(["waves", index, at]);
      if (!byId.has(story)) faults.push(`${place}: there is no stories/${story}.md`);
      else if (waveOf(story) < index || wave.indexOf(story) < at) faults.push(`${place}: ${story} is listed twice`);
    }
  }
  for (const { story, locate } of stories) {
    const place = locate(["depends_on"]);
    if (!epics.some((epic) => epic.id === story.epic))
      faults.push(`${locate(["epic"])}: there is no epics/${story.epic}.md`);
    if (waveOf(story.id) < 0) faults.push(`${waves.locate(["waves"])}: ${story.id} is in no wave`);
    if (!costs.has(story.id)) faults.push(`${budget.locate(["stories"])}: ${story.id} has no budget`);
    if (cycle?.[0] === story.id) faults.push(`${place}: depends_on makes a cycle: ${cycle.join(" → ")}`);
    for (const other of story.depends_on) {
      if (!byId.has(other)) faults.push(`${place}: there is no stories/${other}.md`);
      else if (!cycle && waveOf(story.id) >= 0 && waveOf(other) >= waveOf(story.id))
        faults.push(`${place}: ${story.id} depends on ${other}, which must be in an earlier wave`);
    }
  }
  if (faults.length > 0) return { faults };
  const plan = {
    epics: epics.filter((epic) => stories.some(({ story }) => story.epic === epic.id)),
    waves: listed.map((wave) => wave.flatMap((story) => byId.get(story) ?? [])),
    budget: stories.reduce((sum, { story }) => sum + (costs.get(story.id) ?? 0), 0),
  };
  return { plan, faults };
}

function findCycle(stories: Map<string, Story>): string[] | undefined {
  const cleared = new Set<string>();
  function visit(ids: Iterable<string>, trail: string[]): string[] | undefined {
    for (const next of ids) {
      if (trail.includes(next)) return [...trail.slice(trail.indexOf(next)), next];
      const cycle = cleared.has(next) ? undefined : visit(stories.get(next)?.depends_on ?? [], [...trail, next]);
      if (cycle) return cycle;
      cleared.add(next);
    }
    return undefined;
  }
  return visit(stories.keys(), []);
}

export interface BranchModel {
  branches: { name: string; title: string; epics: string[] }[];
  description: string;
}

/** One branch per epic, unless a story needs another epic's work. */
export function branchModel({ epics, waves }: Plan, runId: string): BranchModel {
  const stories = waves.flat();
  const links = stories.flatMap(({ id, epic, depends_on }) =>
    stories
      .filter((other) => depends_on.includes(other.id) && other.epic !== epic)
      .map((other) => `${id} (${epic}) depends on ${other.id} (${other.epic})`),
  );
  if (links.length > 0) {
    const name = `epic/${runId}`;
    const title = epics.map((epic) => epic.title).join("; ");
    return {
      branches: [{ name, title, epics: epics.map((epic) => epic.id) }],
      description: `a single branch, ${name}, because ${links.join(", ")}`,
    };
  }
  const branches = epics.map(({ id, title }) => ({ name: `epic/${runId}-${id}`, title, epics: [id] }));
  return { branches, description: `one branch per epic: ${branches.map(({ name }) => name).join(", ")}` };
}
