import { localTime, toPlain } from "../../views/plain.ts";
import { readRun } from "../../views/records.ts";
import { timeline } from "../../views/timeline.ts";
import { findRun, openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";

export function main(flags: Flags, part: string | undefined): void {
  const run = findRun(openHome(flags), part);
  const moments = timeline(readRun(run));
  print(
    flags,
    moments.map(({ at, text }) => ({ at, text: toPlain(text) })),
    () => [
      { type: "heading", text: run.id },
      { type: "facts", facts: moments.map(({ at, text }) => [localTime(at, "second"), text]) },
    ],
  );
}
