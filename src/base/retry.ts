import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { Outage } from "./problem.ts";

const LONGEST_PAUSE_MS = 5_000;

/** Rides out a short outage within one call. Only for calls that are safe to repeat. */
export function retryCall<T>(call: () => Promise<T>): Promise<T> {
  return pRetry(call, {
    retries: 2,
    minTimeout: 200,
    randomize: true,
    // p-retry ignores Retry-After. A long pause is stored by the caller, not slept through.
    shouldRetry: async ({ error }) => {
      if (!(error instanceof Outage) || error.offline || (error.retryAfterMs ?? 0) > LONGEST_PAUSE_MS) return false;
      await sleep(error.retryAfterMs ?? 0);
      return true;
    },
  });
}

/** A Retry-After header, in seconds or as a date, as a pause in milliseconds. */
export function parseRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const pause = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(pause) ? undefined : Math.max(0, pause);
}
