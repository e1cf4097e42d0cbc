// Years of nights, made by copying one real run, since running them all would take hours.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../src/base/digest.ts";
import { loadConfig } from "../src/config/config.ts";
import { SERIES_LENGTH } from "../src/schedule/open.ts";
import { Home } from "../src/store/home.ts";
import type { SeriesEntry } from "../src/store/records/home.ts";
import { DAY, write } from "../test/support/world.ts";

/** Runs further back than this get only their checkpoint. No command that is timed lists so many. */
const WHOLE_RUNS = 1000;

/** Gives every repository of the home at `path` this many finished nights, the last of them tonight's. */
export function fillHome(path: string, nights: number, from: string): void {
  const model = modelRun(from);
  if (model.checkpoint.ending?.status !== "done") throw new Error("the run to copy did not finish");
  const home = new Home(path);
  home.prepare();
  const { repos } = loadConfig(path);
  const series = repos.map((): SeriesEntry[] => []);
  const ids: string[] = [];
  for (let ago = nights - 1; ago >= 0; ago -= 1) {
    for (const [index, repo] of repos.entries()) {
      const entry = shifted(model.entry, ago, repo.name);
      const { id, period, createdAt } = entry;
      const run = home.run(id);
      const isWhole = ago * repos.length < WHOLE_RUNS;
      mkdirSync(isWhole ? run.logDir : run.folder, { recursive: true });
      for (const [name, bytes] of isWhole ? model.files : []) writeFileSync(join(run.folder, name), bytes);
      writeFileSync(run.checkpoint.path, stored({ ...model.checkpoint, id, period, createdAt, repo }));
      series[index]?.push(entry);
      ids.push(id);
    }
  }
  for (const [index, repo] of repos.entries())
    write(home.series(repo, model.checkpoint.routine).path, stored(series[index]?.slice(-SERIES_LENGTH)));
  writeFileSync(home.at("runs.index"), ids.join("\n"));
}

const stored = (data: unknown): string => `${JSON.stringify(data, null, 1)}\n`;

/** Makes the latest run of one repository in `every` wait for a decision as `model` does. */
export function leaveWaiting(path: string, every: number, model: ReturnType<typeof modelRun>): void {
  const home = new Home(path);
  for (const repo of loadConfig(path).repos.filter((_, index) => index % every === 1)) {
    const run = home.run(home.series(repo, model.checkpoint.routine).read().at(-1)?.id ?? "");
    const { id, period, createdAt } = run.checkpoint.read();
    for (const [name, bytes] of model.files) writeFileSync(join(run.folder, name), bytes);
    writeFileSync(run.checkpoint.path, stored({ ...model.checkpoint, id, period, createdAt, repo }));
    home.markOpen(run);
  }
}

export function modelRun(path: string) {
  const home = new Home(path);
  const [run] = home.runs();
  const checkpoint = run?.checkpoint.read();
  const [entry] = checkpoint ? home.series(checkpoint.repo, checkpoint.routine).read() : [];
  if (!run || !checkpoint || !entry) throw new Error("there is no run to copy");
  const names = readdirSync(run.folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.(json|log)$/.test(name),
  );
  return { checkpoint, entry, files: names.map((name) => [name, readFileSync(join(run.folder, name))] as const) };
}

function shifted(entry: SeriesEntry, days: number, repo: string): SeriesEntry {
  const earlier = (moment: string): string => new Date(Date.parse(moment) - days * DAY).toISOString();
  const period = earlier(entry.period ?? "").slice(0, 10);
  return {
    ...entry,
    id: `review-${period}-Etc-GMT-${repo}-${digest([period, repo]).slice(0, 6)}`,
    period,
    createdAt: earlier(entry.createdAt),
    slot: entry.slot && { ...entry.slot, firesAt: earlier(entry.slot.firesAt) },
  };
}
