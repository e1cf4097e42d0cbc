// What the `work` commands share: finding a piece of work, and reading where it stands.
import { type WorkData, workData } from "../../routines/stages/data.ts";
import { flags as flagsSchema } from "../../routines/stages/schema.ts";
import { BadInput } from "../base/problem.ts";
import { suggest, validate } from "../base/validate.ts";
import { identityOf } from "../config/repo.ts";
import { Damaged } from "../store/document.ts";
import type { Home } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import type { RunRecords } from "../views/records.ts";
import type { Flags } from "./output.ts";

export const ROUTINE = "stages";

export interface WorkFlags extends Flags {
  model?: string;
  effort?: string;
  parallel?: string;
}

/** The flags that beat the definition files. Those not given are left out. */
export function settingsOf({ model, effort, parallel }: WorkFlags): Record<string, unknown> {
  const given = Object.entries({ model, effort, parallel: parallel === undefined ? undefined : Number(parallel) });
  const settings = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  return validate(flagsSchema, settings, () => "The command line", "Add --help for usage.");
}

/** By its slug or a part of its run-id. With neither: the only unfinished work, or else the latest. */
export function findWork(home: Home, given: string | undefined): RunStore {
  const all = [...home.runs(`${ROUTINE}-`)]
    .flatMap((run) => {
      try {
        return [{ run, ...run.checkpoint.read() }];
      } catch (error) {
        // A damaged file stops only its own run.
        if (error instanceof Damaged && !(given && run.id.includes(given))) return [];
        throw error;
      }
    })
    .filter(({ routine, options, superseded }) => routine === ROUTINE && !options.tickets && !superseded);
  const named = all.filter(({ key }) => key === given);
  const fitting = named.length > 0 ? named : all.filter(({ id }) => id.includes(given ?? ""));
  const latest = fitting.filter(
    (each) => each === fitting.find(({ key, repo }) => key === each.key && identityOf(repo) === identityOf(each.repo)),
  );
  const open = latest.filter(({ ending }) => ending?.status !== "done" && ending?.status !== "closed");
  const [found, another] = open.length > 0 ? open : given === undefined ? latest.slice(0, 1) : latest;
  if (!found)
    throw new BadInput(
      `There is no work${given ? ` named "${given}"` : " yet"}.${suggest(
        given ?? "",
        all.flatMap(({ key }) => key ?? []),
      )}`,
      "Start it with `sereno work new SLUG --goal TEXT`.",
    );
  if (another) {
    const ids = (open.length > 0 ? open : latest).map(({ id }) => `\n  ${id}`);
    throw new BadInput(
      `More than one piece of work fits:${ids.join("")}`,
      "Give its slug, or the last six characters of its id.",
    );
  }
  return found.run;
}

/** The retro scope's last report is the retro routine's own, so this looks further back. */
export function dataOf({ reports }: Pick<RunRecords, "reports">): WorkData | undefined {
  for (const { data } of reports.toReversed()) {
    const found = workData.safeParse(data).data;
    if (found) return found;
  }
  return undefined;
}

/** What `work --json` adds to a run. A stage that has begun shares the run's status. */
export function stagesOf(records: RunRecords): { stages: object[] } {
  const stages = dataOf(records)?.stages ?? [];
  return { stages: stages.map((stage) => (stage.status === "running" ? { ...stage, status: records.status } : stage)) };
}
