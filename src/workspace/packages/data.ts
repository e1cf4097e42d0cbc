import { table } from "../../base/lenient.ts";
import { BadInput } from "../../base/problem.ts";

// Lockfiles hold thousands of entries and few fields are used, so those are narrowed as they are read.

export function string(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The entries, of any number of maps, whose values are text. */
export function strings(...values: unknown[]): [string, string][] {
  return values.flatMap((value) =>
    Object.entries(table(value)).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

export function badLockfile(place: string, cause: string): BadInput {
  return new BadInput(`${place}: ${cause}`, "Run your package manager's install to repair it, and commit the result.");
}

/** A count of `unit`s as milliseconds, unless it is zero or no number. */
export function span(count: unknown, unit: number): number | undefined {
  return Number(count) > 0 ? Number(count) * unit : undefined;
}
