import type { Update } from "../data.ts";
import { matches } from "../names.ts";

const DROP = /^(without|w\/o|except|exclude|excluding|drop|skip|remove|omit|not|no|minus|out)$/;
const KEEP = /^(keep|keeping|with|only|just|but|take|include)$/;

/**
 * The updates that a note such as "Without lodash, react and zod" leaves out, with those that cannot move without them.
 * A name counts after a word like "without", or in a note that is only names.
 */
export function leftOutBy(note: string, updates: Update[]): Update[] {
  const words = note
    .toLowerCase()
    .split(/[\s,;&+|<>()"'`“”‘’]+/)
    .map((word) => word.replace(/(?<=.)@.*|[.:!?]+$/g, ""))
    .filter(Boolean);
  const namedBy = (word: string): Update[] =>
    updates.filter(({ name, group }) => {
      const names = [name.toLowerCase(), group?.toLowerCase() ?? ""];
      return (
        names.includes(word) || (/^[\w@/.*-]+$/.test(word) && word.includes("*") && matches([word], names[0] ?? ""))
      );
    });
  let dropping = words.every((word) => word === "and" || namedBy(word).length > 0);
  const units = new Set<string>();
  for (const word of words) {
    const named = namedBy(word);
    if (dropping) for (const { unit } of named) units.add(unit);
    if (named.length === 0 && (DROP.test(word) || KEEP.test(word))) dropping = DROP.test(word);
  }
  return updates.filter(({ unit }) => units.has(unit));
}
