import { isHeld } from "../store/lock.ts";
import type { RunStore } from "../store/run.ts";

const BEAT_MS = 200;
const SAVE_MS = 1_000;
/** A longer gap between beats means that the machine slept or the process was stopped. */
const LONGEST_GAP_MS = 1_000;

/** Counts a run's working time from outside its process, so that a routine which never yields is still stopped. */
export class Meter {
  readonly #run: RunStore;
  readonly #timer: NodeJS.Timeout;
  readonly #halt = new AbortController();
  #leftMs: number;
  #unsavedMs = 0;
  #lastBeat = performance.now();
  #failure: { error: unknown } | undefined;

  constructor(run: RunStore, leftMs: number) {
    this.#run = run;
    this.#leftMs = leftMs;
    this.#timer = setInterval(() => this.#beat(), BEAT_MS);
  }

  /** Fires when the time is spent, or someone stops the run. */
  get signal(): AbortSignal {
    return this.#halt.signal;
  }

  get isSpent(): boolean {
    return this.#leftMs <= 0;
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.#failure) throw this.#failure.error;
    this.#count();
    this.#save();
  }

  #beat(): void {
    try {
      this.#count();
      if (this.#unsavedMs >= SAVE_MS) this.#save();
      if (this.isSpent || this.#run.checkpoint.read().ending?.status === "closed") this.#halt.abort();
    } catch (error) {
      // Time that cannot be saved must not be spent.
      this.#failure = { error };
      this.#halt.abort();
    }
  }

  #count(): void {
    const now = performance.now();
    const workedMs = isHeld(this.#run.queueLock) ? 0 : Math.min(now - this.#lastBeat, LONGEST_GAP_MS);
    this.#lastBeat = now;
    this.#unsavedMs += workedMs;
    this.#leftMs -= workedMs;
  }

  #save(): void {
    this.#run.spent.update((spent) => {
      spent.timeMs += Math.round(this.#unsavedMs);
    });
    this.#unsavedMs = 0;
  }
}
