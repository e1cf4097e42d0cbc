import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const QUIET_MS = 10_000;

/** Left alone, V8 grows its heap for a busy night and keeps it all day. Call what this returns after each piece of work. */
export function keepHeapSmall(): () => void {
  for (const flag of ["--optimize-for-size", "--semi-space-growth-factor=1", "--expose-gc"]) setFlagsFromString(flag);
  const collect = setTimeout(runInNewContext("gc"), QUIET_MS).unref();
  return () => void collect.refresh();
}
