import { isTerminal, writeOut } from "../../base/stdio.ts";
import { type DiffLineKind, diffLines, diffOf } from "../../views/diff.ts";
import { readRun } from "../../views/records.ts";
import { paint, type Style } from "../../views/terminal.ts";
import { findRun, openHome } from "../home.ts";
import { type Flags, print, say } from "../output.ts";

const STYLES: Partial<Record<DiffLineKind, Style>> = { file: "bold", hunk: "cyan", added: "green", removed: "red" };

export async function main(flags: Flags, part: string | undefined): Promise<void> {
  const home = openHome(flags);
  const run = findRun(home, part);
  const diff = await diffOf(home, readRun(run));
  if (flags.json) print(flags, { id: run.id, diff }, () => "");
  else if (!diff) say(`${run.id} changed nothing.`);
  // Exact when piped, so that `git apply` takes it.
  else writeOut(isTerminal("stdout") ? colourDiff(diff) : diff);
}

export function colourDiff(diff: string): string {
  return diffLines(diff)
    .map(({ kind, text }) => (STYLES[kind] ? paint(STYLES[kind], text) : text))
    .join("\n");
}
