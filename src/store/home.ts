import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../base/digest.ts";
import { memo } from "../base/memo.ts";
import { BadInput, Problem } from "../base/problem.ts";
import type { Config } from "../config/config.ts";
import { identityOf } from "../config/repo.ts";
import type { Repo } from "../config/schema.ts";
import { Damaged, Document } from "./document.ts";
import { makeFolder, writeDurably } from "./durable.ts";
import { withLockSync } from "./lock.ts";
import { type Grant, grants } from "./records/grant.ts";
import { FORMAT, format, type Pause, type Press, pauses, presses, type SeriesEntry, series } from "./records/home.ts";
import { type Alert, alerts, type Notice, notices } from "./records/notice.ts";
import { type Queue, queues } from "./records/queue.ts";
import { RunStore } from "./run.ts";
import { RunIndex } from "./run-index.ts";

/** What every layer above the store works with. */
export interface Context {
  home: Home;
  config: Config;
}

/** The state in one home. Opening it writes nothing. */
export class Home {
  readonly path: string;
  readonly state: string;
  readonly index: RunIndex;
  readonly alerts: Document<Alert[]>;
  /** Those that belong to no run. */
  readonly notices: Document<Notice[]>;
  readonly pauses: Document<Pause[]>;
  readonly presses: Document<Press[]>;
  readonly grants: Document<Grant[]>;
  readonly queues: Document<Queue[]>;
  readonly #format: Document<{ format: number }>;

  constructor(path: string) {
    this.path = path;
    this.state = join(path, "state");
    this.index = new RunIndex(this.at("runs.index"));
    this.alerts = new Document(this.at("alerts.json"), () => alerts, { empty: () => [], renewable: true });
    this.notices = new Document(this.at("notices.json"), () => notices, { empty: () => [], renewable: true });
    this.pauses = new Document(this.at("pauses.json"), () => pauses, { empty: () => [], renewable: true });
    this.presses = new Document(this.at("presses.json"), () => presses, { empty: () => [], renewable: true });
    this.grants = new Document(this.at("grants", "grants.json"), () => grants, { empty: () => [], renewable: true });
    this.queues = new Document(this.at("queues", "queues.json"), () => queues, { empty: () => [], renewable: true });
    this.#format = new Document(this.at("format.json"), () => format);
    const found = this.hasState() ? this.#readFormat() : FORMAT;
    if (found > FORMAT) {
      throw new BadInput(
        `The state in ${this.state} has format ${found}, which is newer than this sereno's format ${FORMAT}. It was left untouched.`,
        "Upgrade sereno, or choose another home with --home.",
      );
    }
  }

  /** Not set aside when damaged: without it, nothing says that this sereno may touch the rest. */
  #readFormat(): number {
    try {
      return this.#format.read().format;
    } catch (error) {
      if (!(error instanceof Damaged)) throw error;
      const remedy = `Nothing was touched. Unless a newer sereno has used this home, put {"format":${FORMAT}} in that file.`;
      throw new Problem(error.message, remedy, { code: "format" });
    }
  }

  at(...parts: string[]): string {
    return join(this.state, ...parts);
  }

  get memos(): string {
    return this.at("cache", "memos");
  }

  hasState(): boolean {
    return this.#format.exists();
  }

  /** Comes before the first write. */
  prepare(): void {
    this.#format.create({ format: FORMAT });
  }

  run(id: string): RunStore {
    return new RunStore(id, `${this.state}/runs/${id}`);
  }

  /** Runs whose ids contain `part`, newest first. */
  *runs(part = ""): Generator<RunStore> {
    const found = new Set<string>();
    for (const id of this.index.containing(part)) {
      const run = this.run(id);
      if (!run.checkpoint.exists()) continue;
      found.add(id);
      yield run;
    }
    // An index that was cut short must not hide an unfinished run, nor a lost one hide them all.
    for (const run of this.unindexed(part, found.size > 0 || part ? "open" : "runs")) if (!found.has(run.id)) yield run;
  }

  /** Without the index. Listing every run's folder is slow in an old home. */
  *unindexed(part: string, among: "open" | "runs"): Generator<RunStore> {
    const ids = existsSync(this.at(among)) ? readdirSync(this.at(among)).filter((id) => id.includes(part)) : [];
    for (const id of ids.sort().reverse()) if (this.run(id).checkpoint.exists()) yield this.run(id);
  }

  /** The runs that a pass must look at: unfinished, or with something still to deliver. */
  openRuns(): RunStore[] {
    const ids = existsSync(this.at("open")) ? readdirSync(this.at("open")).sort() : [];
    return ids.map((id) => this.run(id)).filter((run) => run.checkpoint.exists());
  }

  isOpen(id: string): boolean {
    return existsSync(this.at("open", id));
  }

  markOpen({ id }: RunStore): void {
    makeFolder(this.at("open"));
    withLockSync(this.at("open", ".lock"), () => writeDurably(this.at("open", id), ""));
  }

  markClosed({ id }: RunStore): void {
    rmSync(this.at("open", id), { force: true });
  }

  series(repo: Repo, routine: string): Document<SeriesEntry[]> {
    return seriesAt(`${this.repoDir(repo)}/series/${routine}.json`);
  }

  /** Of every routine on every repository, configured or not. */
  allSeries(): Document<SeriesEntry[]>[] {
    const inside = (folder: string): string[] =>
      existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
    return inside(this.at("repos"))
      .flatMap((folder) => inside(join(folder, "series")))
      .filter((path) => path.endsWith(".json"))
      .map(seriesAt);
  }

  routinesOn(repo: Repo): string[] {
    return readdirSync(join(this.repoDir(repo), "series")).flatMap((file) => /^(.+)\.json$/.exec(file)?.slice(1) ?? []);
  }

  /** Holds the private clone and the repository's own cache. */
  repoDir(repo: Repo): string {
    const identity = identityOf(repo);
    return `${this.state}/repos/${memo(identity, () => digest(identity).slice(0, 12))}`;
  }

  /** Writable in the sandbox, so it is never shared between repositories. */
  cacheDir(repo: Repo): string {
    return join(this.repoDir(repo), "cache");
  }

  /** Holds a run's worktrees. The name is short, since some tools fail on long paths. */
  workDir({ id }: RunStore): string {
    return this.at("work", digest(id).slice(0, 12));
  }
}

function seriesAt(path: string): Document<SeriesEntry[]> {
  return new Document(path, () => series, { empty: () => [], renewable: true });
}
