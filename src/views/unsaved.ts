import type { Home } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import type { RunRecords } from "./records.ts";

/** What a killed run had changed and not yet committed. */
export async function unsavedFilesOf(home: Home, run: RunStore, { status }: RunRecords): Promise<string[]> {
  if (status !== "interrupted") return [];
  return (await import("../workspace/worktree.ts")).Worktree.editedIn(home.workDir(run));
}
