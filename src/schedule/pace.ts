import type { Home } from "../store/home.ts";

/** Slack allows about fifty reads of a thread a minute. */
const MS_PER_THREAD = 4_000;

/** For a loop that passes every second or two: true when the threads may be read again. */
export function pacedReading(home: Home): () => boolean {
  return every(() => MS_PER_THREAD * home.openRuns().length);
}

/** True at most once in each interval. It is not fooled by a clock that is put back. */
export function every(intervalMs: () => number): () => boolean {
  let last = Number.NEGATIVE_INFINITY;
  return () => {
    const isDue = performance.now() - last >= intervalMs();
    if (isDue) last = performance.now();
    return isDue;
  };
}
