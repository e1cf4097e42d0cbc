import pLimit from "p-limit";
import { asProblem, type Problem } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import type { Job } from "../config/config.ts";
import type { Outline } from "../engine/options.ts";
import { awaitsPredecessor, isRunnable } from "../engine/runnable.ts";
import type { Supervision } from "../engine/supervise.ts";
import { deliverHomeNotices } from "../notify/alerts.ts";
import { clearHomeAlerts } from "../store/alerts.ts";
import type { Context } from "../store/home.ts";
import { tryLock } from "../store/lock.ts";
import type { SeriesEntry } from "../store/records/home.ts";
import type { Queue } from "../store/records/queue.ts";
import type { RunStore } from "../store/run.ts";
import type { Reading } from "./answers.ts";
import { contain, type Scope, scopeOf } from "./contain.ts";
import type { Taker } from "./feed.ts";
import { recentRuns } from "./open.ts";
import { pauseAt } from "./pauses.ts";
import { isQueued, runsWithin, SLOTS, servedByQueue } from "./queues.ts";
import { isJobDue, startJob } from "./start.ts";

const ERRANDS_AT_ONCE = 8;
const ASK_READY_AGAIN_MS = 30_000;

export interface LoopOptions extends Supervision {
  /** These two run none of a user's code in this process, so that no routine can hang the loop. */
  outlineOf(job: Job): Promise<Outline>;
  takeNext: Taker;
  /** Keeps the loop to this queue: it starts nothing else, and works on no other queue's runs. */
  queue?: Queue;
  /** Told of each problem that stopped one job or run and let the others go on. */
  onProblem(problem: Problem): void;
  /** Told when a run has been worked on. */
  onWorked?(run: RunStore): void;
}

/** The one loop behind `tick`, `serve` and every command that moves a run on. Any number may run together. */
export class Loop {
  /** `serve` replaces it when the config changes. */
  context: Context;
  readonly #options: LoopOptions;
  readonly #working = new Map<string, Promise<void>>();
  readonly #deferredAt = new Map<string, number>();
  readonly #errands = pLimit(ERRANDS_AT_ONCE);
  /** Only so many of this process's runs queue for a place at once, so that other processes get their turn. */
  readonly #places: ReturnType<typeof pLimit>;

  constructor(context: Context, options: LoopOptions) {
    this.context = context;
    this.#options = options;
    this.#places = pLimit(context.config.concurrency);
  }

  get isAtWork(): boolean {
    return this.#working.size > 0;
  }

  /** Starts work without waiting for it. Replies come first, so that last night's yes counts before tonight's run withdraws it. */
  async pass({ readThreads }: { readThreads: boolean } = { readThreads: true }): Promise<void> {
    const { home, config } = this.context;
    this.#places.concurrency = config.concurrency;
    const reading = readThreads ? { at: timestamp(), threads: new Map() } : undefined;
    for (const document of [home.notices, home.alerts, home.pauses, home.presses, home.grants, home.queues]) {
      await this.#guard(
        { title: "a state file cannot be read", code: document.path },
        async () => void document.read(),
      );
    }
    await Promise.all(this.#runs().map((run) => this.tendIfFree(run, reading)));
    if (!this.#options.queue) await this.#startDue(config.jobs);
    await this.#feed();
    for (const run of this.#runs()) await this.#guard(scopeOf(run), async () => this.#launch(run));
    await this.deliverOwnNotices();
  }

  /** Takes one run as far as it can go now, waiting for any other process that has an errand on it. */
  async advance(run: RunStore, reading?: Reading): Promise<void> {
    await run.onErrand(() => this.#tend(run, reading));
    this.#launch(run, { byName: true });
    await this.#working.get(run.id);
  }

  /** Resolves when the work that is in hand now has ended. */
  async rest(): Promise<void> {
    await Promise.all(this.#working.values());
  }

  async deliverOwnNotices(): Promise<void> {
    if (!pauseAt(this.context.home.pauses.read(), timestamp())) await deliverHomeNotices(this.context);
  }

  #runs(): RunStore[] {
    const { home } = this.context;
    const { queue } = this.#options;
    return queue ? runsWithin(home, queue) : home.openRuns();
  }

  async #feed(): Promise<void> {
    const { takeNext, queue } = this.#options;
    await this.#guard({ title: "a queue is stuck", code: "queue" }, async () => {
      if (this.context.home.queues.read().every(({ endedAt }) => endedAt)) return;
      const { feed } = await import("./feed.ts");
      for (const run of await feed(this.context, takeNext, queue?.id)) await this.tendIfFree(run);
    });
  }

  async #startDue(jobs: Job[]): Promise<void> {
    const { home } = this.context;
    const [now, pauses] = [new Date(), home.pauses.read()];
    const stuck = new Set<string>();
    for (const job of jobs) {
      const code = `job:${job.repo.name}/${job.routine}`;
      const wentWell = await this.#guard(
        { title: `${job.repo.name}: the ${job.routine} run could not start`, code },
        async () => {
          const isDue = (started: SeriesEntry[]): boolean =>
            isJobDue(this.context.config, job, [...started, ...servedByQueue(home, job)], pauses, now);
          const run =
            isDue(recentRuns(home, job, (last) => !isDue([last]))) &&
            (await startJob(this.context, job, this.#options.outlineOf, now));
          const predecessor = run ? run.checkpoint.read().predecessor : undefined;
          if (predecessor && home.isOpen(predecessor)) await this.tendIfFree(home.run(predecessor));
        },
      );
      if (!wentWell) stuck.add(code);
    }
    clearHomeAlerts(home, (code) => code.startsWith("job:") && !stuck.has(code));
  }

  #launch(run: RunStore, { byName = false } = {}): void {
    if (this.#working.has(run.id) || !isRunnable(run) || run.isRunning()) return;
    const { repo, trigger, waiting } = run.checkpoint.read();
    const isPaused =
      trigger === "schedule" &&
      !waiting?.proposals.length &&
      pauseAt(this.context.home.pauses.read(), timestamp(), repo);
    const wasJustDeferred =
      performance.now() - (this.#deferredAt.get(run.id) ?? Number.NEGATIVE_INFINITY) < ASK_READY_AGAIN_MS;
    if (!byName && (isPaused || wasJustDeferred || awaitsPredecessor(this.context.home, run))) return;
    this.#deferredAt.delete(run.id);
    const working = this.#guard(scopeOf(run), () => this.#work(run)).then(() => void this.#working.delete(run.id));
    this.#working.set(run.id, working);
  }

  async #work(run: RunStore): Promise<void> {
    const { supervise } = await import("../engine/supervise.ts");
    do {
      const turn = isQueued(this.context.home, run)
        ? await supervise(this.context, run, this.#options, { name: "queue-places", count: SLOTS })
        : await this.#places(() => supervise(this.context, run, this.#options));
      if (turn === "deferred") this.#deferredAt.set(run.id, performance.now());
      if (turn !== "worked") return;
      await run.onErrand(() => this.#tend(run, undefined));
      this.#options.onWorked?.(run);
    } while (isRunnable(run));
  }

  /** Leaves the run to any process that is already seeing to it. */
  async tendIfFree(run: RunStore, reading?: Reading): Promise<void> {
    await this.#errands(() =>
      this.#guard(scopeOf(run), async () => {
        const lock = tryLock(run.errandLock);
        if (lock) await this.#tend(run, reading).finally(lock.release);
      }),
    );
  }

  async #tend(run: RunStore, reading: Reading | undefined): Promise<void> {
    await (await import("./tend.ts")).tend(this.context, run, reading);
  }

  /** A problem stops only its own job or run, and is told. False if there was one. */
  async #guard(scope: Scope, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      // Whatever stopped the run would stop it again at once.
      if (scope.run) this.#deferredAt.set(scope.run.id, performance.now());
      for (const problem of contain(this.context, scope, asProblem(error))) this.#options.onProblem(problem);
      return false;
    }
  }
}
