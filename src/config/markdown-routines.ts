// A job in one file of the home's routines/: front matter, then the goal.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readTextFile } from "../base/files.ts";
import { BadInput } from "../base/problem.ts";
import { type Locate, suggest, validate } from "../base/validate.ts";
import { parseYaml } from "../base/yaml.ts";
import { MANUAL } from "./schedules.ts";
import { oneOrMany, routineEntry } from "./schema.ts";

export interface MarkdownRoutine {
  /** The repositories on which it is a job without being listed in sereno.yaml. */
  repos: string[];
  /** What sereno.yaml would hold for it. */
  entry: z.infer<typeof routineEntry>;
  locate: Locate;
}

const REMEDY = "Correct that line. docs/task.md shows a whole Markdown routine.";
const NAMED = /^([a-z][a-z0-9-]*)\.md$/;

/** By name. One beside a routine's source is its manual. */
export function markdownFiles(home: string): Map<string, string> {
  const folder = join(home, "routines");
  const files = existsSync(folder) ? readdirSync(folder) : [];
  const names = files.flatMap((file) => NAMED.exec(file)?.[1] ?? []);
  for (const file of files) if (/^[^.].*\.md$/i.test(file) && !NAMED.test(file)) refuseJobIn(join(folder, file));
  const hasSource = (name: string): boolean => files.some((file) => file.replace(/\.m?[jt]s$/, "") === name);
  return new Map(names.filter((name) => !hasSource(name)).map((name) => [name, join(folder, `${name}.md`)]));
}

/** Passing over a job for its file's name would be a night missed in silence. A README is no job. */
function refuseJobIn(path: string): void {
  if (!/^\s*---[\s\S]*?\n(schedule|repos):/.test(readTextFile(path) ?? "")) return;
  throw new BadInput(
    `${path} is a job, but its name cannot be a routine's.`,
    "Rename it with small letters, digits and -, such as flaky-tests.md.",
  );
}

export function readMarkdownRoutine(path: string, known: string[]): MarkdownRoutine {
  const text = (readTextFile(path) ?? "").replace(/\r\n?/g, "\n");
  const [whole = "", front = ""] = /^\s*---[ \t]*\n(|[\s\S]*?\n)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (!whole && /^\s*---/.test(text)) throw new BadInput(`${path}:1: the front matter has no closing ---.`, REMEDY);
  // Blank lines in the place of the opening, so that a fault is named by its line in the file.
  const { value, locate } = parseYaml(`${whole.slice(0, whole.indexOf("---"))}\n${front}`, path);
  const { repos = [], ...entry } = validate(
    routineEntry.extend({ repos: oneOrMany(z.string()).optional() }),
    value ?? {},
    locate,
    REMEDY,
  );
  const goal = text.slice(whole.length).trim();
  if (!goal) throw new BadInput(`${path} has no goal.`, "Write it below the front matter.");
  const stranger = repos.find((name) => !known.includes(name));
  if (stranger)
    throw new BadInput(
      `${locate(["repos"])}: sereno.yaml has no repository "${stranger}".${suggest(stranger, known)}`,
      REMEDY,
    );
  return { repos, entry: { ...entry, goal }, locate };
}

/** A schedule that applies nowhere would be a night missed in silence. */
export function checkPlaced({ entry, locate }: MarkdownRoutine, jobs: number): void {
  if (jobs > 0 || !entry.schedule || entry.schedule === MANUAL) return;
  throw new BadInput(
    `${locate(["schedule"])}: there is a schedule, but no repository to run on.`,
    "Add `repos: [NAME]` to the front matter.",
  );
}
