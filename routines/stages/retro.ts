// The retro scope skips every stage, and runs the retro routine now, however few pull requests have merged.
import type { Run } from "../../src/index.ts";
import { retrospect } from "../retro/retrospect.ts";
import type { Work } from "./work.ts";

const LATEST = 10;
const WITH_AGENTS = ["stages", "task", "queue"];

export async function runRetro(run: Run, { goal }: Work): Promise<void> {
  const sources = await run.step("sources", async () => ({
    pulls: ((await run.github?.mergedPulls(undefined)) ?? []).slice(-LATEST).map(({ number }) => number),
    runs: WITH_AGENTS.flatMap((routine) => [...run.history(routine)])
      .sort((a, b) => b.startedAt.localeCompare(a.startedAt))
      .slice(0, LATEST)
      .map(({ id }) => id),
  }));
  await retrospect(run, { subject: `recent work (${goal})`, ...sources });
}
