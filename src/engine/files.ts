import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { readTextFolder, type Texts } from "../base/files.ts";
import { Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { makeFolder } from "../store/durable.ts";
import type { RunStore } from "../store/run.ts";

const NAME_RULE = "must be up to 100 letters, digits, ., _ and -, with / between folders";

/** What a file or folder of `run.files` may be called. */
export const fileName = z
  .string()
  .max(100, NAME_RULE)
  .regex(/^\w[\w.-]*(\/\w[\w.-]*)*$/, NAME_RULE);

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
  if (fileName.safeParse(path).success) return path;
  throw new Problem(`"${path}" cannot name one of the run's files.`, `A name ${NAME_RULE}.`);
}
