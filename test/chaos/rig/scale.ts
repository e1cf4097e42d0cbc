// `npm test` takes a seeded slice of each list of faults; `npm run chaos` takes all of it.
import fc from "fast-check";

export const WHOLE = process.env.CHAOS === "whole";
export const SEED = Number(process.env.CHAOS_SEED ?? 1);
/** Only catches a hang. */
export const LONG = { timeout: WHOLE ? 4 * 3_600_000 : 400_000 };

export function some<T>(all: T[], count: number): T[] {
  if (WHOLE) return all;
  return fc.sample(fc.subarray(all, { minLength: count, maxLength: count }), { seed: SEED, numRuns: 1 })[0];
}

/** Gives whole numbers from 0 to just under its argument. */
export function dice(seed: number) {
  const rolls = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 10_000 });
  let used = 0;
  return (sides: number) => rolls[used++ % rolls.length] % sides;
}

export function figure(text: string) {
  if (WHOLE) process.stdout.write(`figure: ${text}\n`);
}

/** A sweep takes many minutes, so it says how far it is. */
export function progress(text: string, broken: string[]) {
  if (WHOLE)
    process.stdout.write(
      `  ${text}; ${broken.length} broken so far${broken.length > 0 ? `, the last at ${broken.at(-1)?.slice(0, 300)}` : ""}\n`,
    );
}
