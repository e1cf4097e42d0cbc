import { type Look, type Report, readProject } from "../../src/index.ts";
import { candidatesOf } from "./choose/choose.ts";
import { findingKey, type Memory, type ReviewData } from "./data.ts";
import { type Gathered, gather } from "./lookup/gather.ts";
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
  const gathered = await gather(look, project, holds, options);
  const { facts, graph, findings, unknown, answered } = gathered;
  const data = tonight(candidatesOf(findings, graph, facts), standing, options.maxUpdates);

  const { memory, isNews } = newsOf({ ...data.memory, holds }, gathered, standing.news);
  const knowsAdvisories = answered !== "too few";
  return {
    ...selectionReport({ ...data, memory }, { repo: look.repo.name, pulls: standing.lines, knowsAdvisories }),
    unknown: [...unknown, ...standing.unknown],
    notify: isNews,
  };
}

/** The owner hears once of each advisory, of each turn in a pull request, and of a review that can see nothing. */
function newsOf(before: Memory, { facts, findings, answered }: Gathered, ofPulls: string[]): ReturnType<typeof tell> {
  const advisories = findings.map((finding) => `advisory ${findingKey(finding)}`);
  const blind = [
    ...(facts.packages.size === 0 && facts.failures.size > 0 ? ["blind packages"] : []),
    ...(facts.options.only === "security" && answered === "too few" ? ["blind advisories"] : []),
  ];
  const stillOpen = before.told.filter((key) => before.pulls.some(({ number }) => key.startsWith(`pull ${number} `)));
  let memory = forget(forget(before, "pull", stillOpen), "blind", blind);
  if (answered === "all") memory = forget(memory, "advisory", advisories);
  return tell(memory, [...advisories, ...blind, ...ofPulls]);
}
