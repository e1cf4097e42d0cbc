import {
  type Change,
  digest,
  Problem,
  type Project,
  type Proof,
  type Run,
  readProject,
  shortCommit,
} from "../../../src/index.ts";
import { unitsOf } from "../choose/places.ts";
import type { Update } from "../data.ts";
import { idOf, someOf } from "../names.ts";
import type { Options } from "../options.ts";
import { applyUpdates, commitMessage, REFUSED } from "./apply.ts";
import { findCulprits, type Verdict } from "./culprits.ts";
import type { Blamed } from "./outcome.ts";
import type { Repair } from "./repair.ts";

export interface Failure {
  command: string;
  lines: string;
  /** The updates could not be made at all, so no check ran. */
  refused: boolean;
}

export interface Proven {
  change: Change;
  proof: Proof;
}

/** Makes and checks sets of updates. A step is named after its set or commit, so a resume cannot mix up their results. */
export class Trials {
  readonly #run: Run;
  readonly #options: Options;
  readonly #changes = new Map<string, Change | Failure>();
  readonly #proven = new Map<string, Proven>();
  readonly #repairs = new Map<string, Repair>();
  readonly #checks = new Map<string, number>();

  constructor(run: Run, options: Options) {
    this.#run = run;
    this.#options = options;
  }

  search(updates: Update[]): Promise<Verdict<Update[], Failure>> {
    return findCulprits(unitsOf(updates), (units) => this.#test(units.flat()), suspectsOf);
  }

  /** With `repair`, has an agent adapt the code to the culprits among `updates`. One that was refused has no change to mend. */
  async repair(updates: Update[], culprits: Blamed[]): Promise<Repair | undefined> {
    const breaking = culprits.filter(({ failure }) => !failure.refused);
    if (!this.#options.repair || breaking.length === 0) return undefined;
    const refused = culprits.flatMap(({ unit, failure }) => (failure.refused ? unit : []));
    const wanted = updates.filter((update) => !refused.includes(update));
    const change = await this.#change(wanted);
    if ("refused" in change) return undefined;
    const { repair } = await import("./repair.ts");
    const scope = this.#run.scope(`repair-${shortCommit(change.commit)}`);
    const made = this.#repairs.get(change.commit) ?? (await repair(scope, change, breaking));
    this.#repairs.set(change.commit, made);
    return made;
  }

  /** The change of a set that has passed. */
  provenOf(updates: Update[]): Proven | undefined {
    return this.#proven.get(keyOf(updates));
  }

  async #test(updates: Update[]): Promise<Failure | undefined> {
    const run = this.#run;
    if (this.provenOf(updates)) return undefined;
    run.progress(updates.length > 0 ? `Trying ${someOf(updates.map(({ name }) => name))}` : "Trying the start commit");
    const change = updates.length > 0 ? await this.#change(updates) : undefined;
    if (change && "refused" in change) return change;
    const { commit } = change ?? run.start;
    const count = (this.#checks.get(commit) ?? 0) + 1;
    this.#checks.set(commit, count);
    const proof = await run.check(`check-${shortCommit(commit)}-${count}`, { commit });
    if (!proof.passed)
      return { command: proof.failure?.command ?? "the checks", lines: proof.failure?.lines ?? "", refused: false };
    if (change) this.#proven.set(keyOf(updates), { change, proof });
    return undefined;
  }

  async #change(updates: Update[]): Promise<Change | Failure> {
    const run = this.#run;
    const made =
      this.#changes.get(keyOf(updates)) ??
      (await run
        .change(`update-${digest(keyOf(updates)).slice(0, 8)}`, commitMessage(updates), async (tree) =>
          applyUpdates(tree, run, await projectAt(run, run.start), updates, this.#options),
        )
        .then((change) => change ?? { command: "update", lines: "No file changed.", refused: true }, asRefusal));
    this.#changes.set(keyOf(updates), made);
    return made;
  }
}

export async function projectAt(run: Run, at: { commit: string }): Promise<Project> {
  const project = await readProject(at.commit === run.start.commit ? run.snapshot : run.snapshotOf(at), run.repo);
  if (!project) throw new Problem("package.json is gone after the update.", "Check what `afterUpdate` does.");
  return project;
}

function asRefusal(error: unknown): Failure {
  if (!(error instanceof Problem) || error.code !== REFUSED) throw error;
  return { command: error.remedy, lines: error.message, refused: true };
}

function keyOf(updates: Update[]): string {
  return updates
    .map(({ name, from }) => idOf({ name, version: from }))
    .sort()
    .join();
}

/** The units whose package a failure's lines name, the earliest mention first. */
export function suspectsOf({ lines }: Pick<Failure, "lines">, units: Update[][]): Update[][] {
  // The lines with which a package manager announces a script name the test runner, whatever failed.
  const text = lines.replace(/^[>$] .*$/gm, "");
  const mention = ({ name }: Update): number => {
    const at = text.search(new RegExp(`(?<![\\w@.-])${name.replace(/[^\w@/-]/g, "\\$&")}(?![\\w-]|\\.\\w)`));
    return at < 0 ? Number.POSITIVE_INFINITY : at;
  };
  return units
    .map((unit) => ({ unit, at: Math.min(...unit.map(mention)) }))
    .filter(({ at }) => at < Number.POSITIVE_INFINITY)
    .sort((a, b) => a.at - b.at)
    .map(({ unit }) => unit);
}
