import { parseSyml } from "@yarnpkg/parsers";
import { type Table, table } from "../../../base/lenient.ts";
import { badLockfile, lineAt } from "../data.ts";

/** A lockfile in YAML or in Yarn's old syntax, with every value as text. It is far faster than a full YAML reader. */
export function parseLockText(text: string, file: string, linesBefore = 0): Table {
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0)
    throw badLockfile(`${file}:${linesBefore + lineAt(text, conflict)}`, "a merge conflict is left in it.");
  try {
    return parseSyml(text);
  } catch (error) {
    const { mark, location, reason } = table(error);
    const line = mark ? Number(table(mark).line) + 1 : Number(table(table(location).start).line ?? 1);
    throw badLockfile(`${file}:${linesBefore + line}`, `this line cannot be read${reason ? ` (${reason})` : ""}.`);
  }
}
