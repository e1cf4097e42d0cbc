import { shellWord } from "../../base/text.ts";
import type { Repo } from "../../config/schema.ts";

export const FLAG_NAME = /^\w[\w.:-]{1,99}$/;

/** The owner's flag check for one flag, as the command that the run's records must show to have passed. */
export function flagCheck({ featureFlags }: Repo, flag: string | undefined): string | undefined {
  return featureFlags && flag ? `export FEATURE_FLAG=${shellWord(flag)}; ${featureFlags.check}` : undefined;
}

/** As a whole word, on a line that the change adds. */
export function namesFlag(diff: string, flag: string): boolean {
  const word = new RegExp(`(?<![\\w-])${flag.replaceAll(".", "\\.")}(?![\\w-])`);
  return diff.split("\n").some((line) => /^\+(?!\+\+ )/.test(line) && word.test(line));
}
