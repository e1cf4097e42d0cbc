import { type Look, type Report, readProject } from "../../src/index.ts";
import { candidatesOf } from "./choose/choose.ts";
import { findingKey, type ReviewData } from "./data.ts";
import { gather } from "./lookup/gather.ts";
import { forget, recall, tell } from "./nights/memory.ts";
import { lookUpPulls, standingOf } from "./nights/pulls.ts";
import { liveHolds, tonight } from "./nights/tonight.ts";
import type { Options } from "./options.ts";
import { otherEcosystem } from "./report/ecosystem.ts";
import { selectionReport } from "./report/selection.ts";
import { inUse } from "./versions.ts";

/** Reads the project, its registries and earlier nights, and says what would be tried. It changes nothing. */
export async function select(look: Look, options: Options): Promise<Report<ReviewData>> {
  const recalled = recall(look.history());
  const [project, seen] = await Promise.all([
    readProject(look.snapshot, look.repo),
    lookUpPulls(look, recalled.memory.pulls),
  ]);
  if (!project || project.dependencies.length + project.locked.length + project.unmanaged.length === 0) {
    return otherEcosystem(look, recalled.memory, project !== undefined);
  }

  const used = inUse(project);
  const standing = standingOf(seen, recalled, used, look.now, options.merge);
  const holds = liveHolds(standing.memory.holds, used, options.retry, look.now);
  const { facts, graph, findings, unknown, knowsAdvisories } = await gather(look, project, holds, options);
  const data = tonight(candidatesOf(findings, graph, facts), standing, options.maxUpdates);

  const advisories = findings.map((finding) => `advisory ${findingKey(finding)}`);
  const blind = facts.packages.size === 0 && facts.failures.size > 0 ? ["registry blind"] : [];
  const ofOpenPulls = (key: string): boolean =>
    data.memory.pulls.some(({ number }) => key.startsWith(`pull ${number} `));
  let kept = forget({ ...data.memory, holds }, "pull", data.memory.told.filter(ofOpenPulls));
  kept = forget(kept, "registry", blind);
  if (knowsAdvisories) kept = forget(kept, "advisory", advisories);
  const { memory, isNews } = tell(kept, [...advisories, ...blind, ...standing.news]);

  return {
    ...selectionReport({ ...data, memory }, { repo: look.repo.name, pulls: standing.lines, knowsAdvisories }),
    unknown: [...unknown, ...standing.unknown],
    notify: isNews,
  };
}
