// Results go to standard output, and commentary to standard error.
import type { Block } from "../base/blocks.ts";
import { asProblem, BadInput } from "../base/problem.ts";
import { scrubbedJson } from "../base/scrub.ts";
import { writeOut } from "../base/stdio.ts";
import { safe } from "../views/plain.ts";
import { paint, toTerminal } from "../views/terminal.ts";
import { fit } from "../views/wrap.ts";

export interface Flags {
  home?: string;
  json?: boolean;
}

export function print({ json }: Flags, data: unknown, view: () => Block[] | string): void {
  const shown = json ? scrubbedJson(data, 2) : view();
  writeOut(`${typeof shown === "string" ? shown : toTerminal(shown)}\n`);
}

export function say(text: string): void {
  writeOut(`${fit(safe(text), 0, "stderr")}\n`, "stderr");
}

export function printProblem(error: unknown, { json }: Flags = {}): void {
  const problem = asProblem(error);
  const { message, remedy } = problem;
  const text = `${paint("red", "sereno:", "stderr")} ${safe(message)}\n${safe(remedy)}`;
  writeOut(`${fit(text, 0, "stderr")}\n`, "stderr");
  if (json) print({ json }, { error: { message, remedy } }, () => "");
  if (process.env.SERENO_DEBUG) console.error(error);
  process.exitCode = problem instanceof BadInput ? 2 : 1;
}

/** Cells are sereno's own words and ids, with free text only in the last column. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const line = (row: string[]): string =>
    row
      .map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell))
      .join("  ")
      .trimEnd();
  return rows.map((row) => fit(line(row), 2)).join("\n");
}

export function canPrompt({ json }: Flags): boolean {
  return !json && process.stdin.isTTY && process.stdout.isTTY;
}
