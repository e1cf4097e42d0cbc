import type { Run } from "../../../src/index.ts";
import type { Finding, Update } from "../data.ts";
import { lookUpAdvisories } from "../lookup/advisories.ts";
import { cutoffOf } from "../lookup/gather.ts";
import { Registries } from "../lookup/registries.ts";
import type { Options } from "../options.ts";
import { affects, inUse } from "../versions.ts";
import { arrivals } from "./apply.ts";
import { churnOf, risksOf } from "./risk.ts";
import { type Proven, projectAt } from "./trials.ts";

export interface Inspection {
  /** With only the fixes that the lockfile bears out. */
  updates: Update[];
  /** For each of the findings asked about, a version in the new lockfile that it still concerns, or null. */
  remaining: (string | null)[];
  risks: string[];
  churn: string[];
}

/** Reads the change's lockfile back, and looks up every version that is new in it. */
export async function inspect(
  run: Run,
  { change, proof }: Proven,
  updates: Update[],
  findings: Finding[],
  options: Options,
): Promise<Inspection> {
  const [start, end] = await Promise.all([projectAt(run, run.start), projectAt(run, change)]);
  const added = arrivals(start, end);
  const used = inUse(end);
  const remainingOf = (finding: Finding): string | null =>
    used.find(({ name, version }) => name === finding.name && affects(finding, version))?.version ?? null;
  const registries = new Registries(run, end, [...inUse(start), ...added]);
  try {
    const [{ found }] = await Promise.all([
      lookUpAdvisories(registries, added, options.osv),
      registries.load(added.map(({ name }) => name)),
    ]);
    const cutoff = cutoffOf(run.now, start, options);
    const evidence = {
      start,
      end,
      updates,
      checks: proof.planned,
      packages: registries.packages,
      advisories: found,
      cutoff,
    };
    return {
      updates: updates.map((update) => ({ ...update, fixes: update.fixes.filter((finding) => !remainingOf(finding)) })),
      remaining: findings.map(remainingOf),
      risks: risksOf(evidence),
      churn: churnOf(evidence),
    };
  } finally {
    await registries.close();
  }
}
