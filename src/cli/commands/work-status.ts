import { readRun } from "../../views/records.ts";
import { runBlocks } from "../../views/run.ts";
import { summarise } from "../../views/summary.ts";
import { openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";
import { findWork, stagesOf } from "../work.ts";

export function main(flags: Flags, slug: string | undefined): void {
  const records = readRun(findWork(openHome(flags), slug));
  print(flags, { ...summarise(records), ...stagesOf(records) }, () => runBlocks(records, { whole: false }));
}
