import { readFileSync, statSync } from "node:fs";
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
