import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readTextFolder, type Texts } from "../base/files.ts";
import { Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { makeFolder } from "../store/durable.ts";
import type { RunStore } from "../store/run.ts";

/** Folders of text in the run's state, which the owner may edit. Read and write them inside steps. */
export interface Files {
  /** Where the owner finds `folder`. */
  pathOf(folder: string): string;
  /** The folder as it is now, by path. Hidden files and editors' backups are left out. */
  read(folder: string): Texts;
  /** Replaces the folder. What it held is kept in `.earlier/`, so no edit is lost. */
  write(folder: string, texts: Texts): void;
}

export function filesOf(store: RunStore): Files {
  const pathOf = (folder: string): string => store.filesAt(plainPath(folder));
  return {
    pathOf,
    read: (folder) => readTextFolder(pathOf(folder)),
    write(folder, texts) {
      const [target, draft, earlier] = [pathOf(folder), store.filesAt(".draft"), store.filesAt(".earlier")];
      rmSync(draft, { recursive: true, force: true });
      makeFolder(draft);
      for (const [name, text] of Object.entries(texts)) {
        const path = join(draft, plainPath(name));
        makeFolder(dirname(path));
        writeFileSync(path, scrub(text), { mode: 0o600, flush: true });
      }
      if (existsSync(target)) {
        makeFolder(earlier);
        renameSync(target, join(earlier, `${readdirSync(earlier).length + 1}-${folder.replaceAll("/", "-")}`));
      }
      makeFolder(dirname(target));
      renameSync(draft, target);
    },
  };
}

function plainPath(path: string): string {
  if (/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(path)) return path;
  throw new Problem(
    `"${path}" cannot name one of the run's files.`,
    "Use letters, digits, ., _ and -, with / between folders.",
  );
}
