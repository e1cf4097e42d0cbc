import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const QUIET_MS = 10_000;

const SMALL_HEAP = ["--optimize-for-size", "--semi-space-growth-factor=1", "--expose-gc"];
/** The compilers keep about 25 MB, to speed up a process that mostly waits. The last two are for fetch's HTTP parser. */
const NO_COMPILERS = ["--no-opt", "--no-maglev", "--no-sparkplug", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"];

/** Left alone, V8 grows for a busy night and keeps it all day. Call what this returns after each piece of work. */
export function keepHeapSmall(): () => void {
  for (const flag of [...SMALL_HEAP, ...NO_COMPILERS]) setFlagsFromString(flag);
  const collect = setTimeout(runInNewContext("gc"), QUIET_MS).unref();
  return () => void collect.refresh();
}
