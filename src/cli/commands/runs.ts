import * as z from "zod";
import { validate } from "../../base/validate.ts";
import type { RunStore } from "../../store/run.ts";
import { safe } from "../../views/plain.ts";
import { gistOf, type RunRow, rowsOf } from "../../views/summary.ts";
import { openHome } from "../home.ts";
import { type Flags, print, say, table } from "../output.ts";

export function main(flags: Flags & { limit: string }, part: string | undefined): void {
  const limit = validate(z.int().min(1), Number(flags.limit), () => "--limit", "Give a number such as 20.");
  const runs: RunStore[] = [];
  for (const run of openHome(flags).runs(part)) {
    if (runs.length < limit) runs.push(run);
    else {
      say(`These are the latest ${limit}; --limit shows more.`);
      break;
    }
  }
  const rows = rowsOf(runs);
  print(flags, rows, () => (rows.length > 0 ? runTable(rows) : "No runs."));
}

export function runTable(rows: RunRow[]): string {
  return table(rows.map((row) => [row.id, row.status, safe(gistOf(row))]));
}
