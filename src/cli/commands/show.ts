import { readRun } from "../../views/records.ts";
import { runBlocks } from "../../views/run.ts";
import { summarise } from "../../views/summary.ts";
import { unsavedFilesOf } from "../../views/unsaved.ts";
import { findRun, openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";

export async function main(flags: Flags & { web?: boolean }, part: string | undefined): Promise<void> {
  const home = openHome(flags);
  const run = findRun(home, part);
  if (flags.web) return (await import("./web.ts")).servePage(flags, `runs/${run.id}`);
  const records = readRun(run);
  const unsavedFiles = await unsavedFilesOf(home, run, records);
  print(flags, { ...summarise(records), unsavedFiles }, () => runBlocks(records, { whole: true, unsavedFiles }));
}
