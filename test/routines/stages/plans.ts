import { stringify } from "yaml";

export interface Sketch {
  id: string;
  wave?: number;
  epic?: string;
  depends_on?: string[];
  [key: string]: unknown;
}

/** Plan's files. A story writes src/ID.js, and is in the first wave unless it says otherwise. */
export function planFiles(stories: Sketch[]): Record<string, string> {
  const waves = [...new Set(stories.map(({ wave = 1 }) => wave))].sort();
  return Object.fromEntries([
    ...stories.flatMap(({ id, wave: _wave, epic = "E1", ...keys }) => [
      [`epics/${epic}.md`, `# Epic ${epic}\n`],
      [
        `stories/${id}.md`,
        `---\n${stringify({ title: `Add ${id}`, epic, depends_on: [], paths: [`src/${id}.js`], done: [`test -f src/${id}.js`], ...keys })}---\nBuild ${id}.\n`,
      ],
    ]),
    [
      "waves.yml",
      stringify({
        waves: waves.map((number) => stories.filter(({ wave = 1 }) => wave === number).map(({ id }) => id)),
      }),
    ],
    ["budget.yml", stringify({ stories: Object.fromEntries(stories.map(({ id }) => [id, 1])) })],
  ]);
}
