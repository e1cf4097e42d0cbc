import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { orNothing } from "./lenient.ts";
import { BadInput } from "./problem.ts";
import { decodeText } from "./text.ts";

export const MEBIBYTE = 2 ** 20;

/** A file that a person wrote, or undefined if there is none. */
export function readTextFile(path: string, maxBytes: number = MEBIBYTE): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) return undefined;
  if (!found.isFile()) throw new BadInput(`${path} is not a file.`, "Move it out of the way.");
  if (found.size > maxBytes) {
    throw new BadInput(
      `${path} is larger than the limit of ${maxBytes / MEBIBYTE} MiB.`,
      "Check that it is the right file.",
    );
  }
  return decodeText(readFileSync(path));
}

/** Empty if the folder is missing or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Files' texts, by path. */
export type Texts = Record<string, string>;

/** What a person keeps in a folder, whichever editor saved it: no hidden files, backups or carriage returns. */
export function readTextFolder(root: string, prefix = ""): Texts {
  const folder = join(root, prefix);
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return Object.fromEntries(
    entries
      .filter(({ name }) => !/^[.#]|~$/.test(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const path = prefix + entry.name;
        if (entry.isDirectory()) return Object.entries(readTextFolder(root, `${path}/`));
        return [[path, (readTextFile(join(root, path)) ?? "").replace(/\r\n?/g, "\n")]];
      }),
  );
}
