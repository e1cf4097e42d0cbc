import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { entriesOf } from "../base/files.ts";
import { scrub } from "../base/scrub.ts";
import type { Repo } from "../config/schema.ts";
import { gitHubOf } from "../github/connect.ts";
import { readerOf } from "../github/reader.ts";
import { unlessDamaged } from "../store/document.ts";
import type { Context } from "../store/home.ts";
import type { Proposal } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import type { Clone } from "../workspace/clone.ts";
import type { Start } from "../workspace/types.ts";
import type { Look, Outcome, PastRun } from "./api.ts";

export interface Viewpoint {
  repo: Repo;
  routine: string;
  clone: Clone;
  start: Start;
  now: Date;
  byHand: boolean;
  /** The run that is looking, which is no part of its own history. */
  id?: string;
  takenBy?: Look["takenBy"];
  progress(text: string): void;
}

export function makeLook(context: Context, view: Viewpoint): Look {
  const { repo, clone, start, now, byHand, progress } = view;
  const api = gitHubOf(context, repo, start);
  return {
    repo,
    start,
    now,
    byHand,
    progress,
    snapshot: clone.snapshot(start.commit),
    cacheDir: context.home.at("cache"),
    github: api && readerOf(api),
    history: (routine = view.routine) => history(context, { ...view, routine }),
    logsOf: (id, characters) => logsOf(context, id, characters),
    takenBy: view.takenBy ?? (() => undefined),
    prePushHook: async () => (await import("../workspace/hook.ts")).prePushHook(clone, start),
  };
}

function* history({ home }: Context, { repo, routine, id: own }: Viewpoint): Generator<PastRun> {
  const ids = home
    .series(repo, routine)
    .read()
    .map(({ id }) => id);
  for (const id of ids.slice(0, own && ids.includes(own) ? ids.indexOf(own) : undefined).reverse()) {
    yield* unlessDamaged(
      () => [pastRun(home.run(id))],
      () => [],
    );
  }
}

function pastRun(run: RunStore): PastRun {
  const { createdAt, start, ending } = run.checkpoint.read();
  const proposals = run.proposals.read().map((proposal) => {
    const { name, report, effect } = proposal;
    return { ...outcomeOf(proposal), name, report, effect };
  });
  return {
    id: run.id,
    startedAt: createdAt,
    startCommit: start?.commit,
    ended: ending !== undefined,
    reports: run.reports(),
    proposals,
  };
}

function logsOf({ home }: Context, id: string, characters: number): { name: string; text: string }[] {
  const { logDir } = home.run(basename(id));
  const files = entriesOf(logDir).filter((entry) => entry.isFile());
  return files.map(({ name }) => ({ name, text: scrub(readFileSync(join(logDir, name), "utf8")).slice(-characters) }));
}

export function outcomeOf({ status, decision, reason, result, applying }: Proposal): Outcome {
  return {
    status,
    note: reason ?? decision?.note,
    decision,
    result,
    fault: status === "failed" ? applying?.error : undefined,
  };
}
