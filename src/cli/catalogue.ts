import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { BadInput } from "../base/problem.ts";
import { suggest } from "../base/validate.ts";
import { markdownFiles } from "../config/markdown-routines.ts";
import type { Routine } from "../engine/api.ts";
import type { Catalogue } from "../engine/options.ts";
import type { Home } from "../store/home.ts";

const BUILT_IN = new Map<string, () => Promise<{ default: unknown }>>([
  ["stages", () => import("../../routines/stages/index.ts")],
  ["review", () => import("../../routines/review/index.ts")],
  ["command", () => import("../../routines/command/index.ts")],
  ["task", () => import("../../routines/task/index.ts")],
  ["queue", () => import("../../routines/queue/index.ts")],
  ["retro", () => import("../../routines/retro/index.ts")],
]);

const SOURCE = /^\.m?[jt]s$/;

/** The home's own routine of a name comes before the built-in one. */
export function catalogueOf(home: Home): Catalogue {
  return async (name, place) => {
    const file = ownRoutineFile(home, name);
    if (file) return (await import("./user-routine.ts")).loadUserRoutine(file, name);
    // A Markdown file is the task routine under another name. Its text reaches the run as options.
    const load = BUILT_IN.get(markdownFiles(home.path).has(name) ? "task" : name);
    if (load) return { ...((await load()).default as Routine), name };
    const names = routineNames(home);
    throw new BadInput(
      `${place ? `${place}: there` : "There"} is no routine named "${name}".${suggest(name, names)}`,
      `The routines are: ${names.join(", ")}. Your own go in ${join(home.path, "routines")}.`,
    );
  };
}

export function ownRoutineFile(home: Home, name: string): string | undefined {
  return ownRoutines(join(home.path, "routines")).get(name);
}

export function routineNames(home: Home): string[] {
  return [
    ...new Set([
      ...BUILT_IN.keys(),
      ...ownRoutines(join(home.path, "routines")).keys(),
      ...markdownFiles(home.path).keys(),
    ]),
  ];
}

/** `NAME.ts`, or `NAME/index.ts`. */
function ownRoutines(folder: string): Map<string, string> {
  const entries = existsSync(folder) ? readdirSync(folder) : [];
  return new Map(
    entries.flatMap((entry): [string, string][] => {
      const { name, ext } = parse(entry);
      const file = SOURCE.test(ext) ? join(folder, entry) : join(folder, entry, "index.ts");
      return /^[a-z][a-z0-9-]*$/.test(name) && existsSync(file) ? [[name, file]] : [];
    }),
  );
}
