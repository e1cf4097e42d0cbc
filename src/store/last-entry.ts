import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type * as z from "zod";

const TAIL_BYTES = 2048;

/**
 * The last entry of a long stored list, without reading the rest. Undefined if the list is short, missing or not as
 * it was written: the caller then reads it whole, which also names any damage.
 */
export function lastEntry<T>(path: string, list: z.ZodType<T[]>): T | undefined {
  try {
    const tail = readTail(path);
    // Only a top-level entry starts one space in.
    const start = tail.lastIndexOf("\n {\n");
    return start < 0 ? undefined : list.parse(JSON.parse(`[${tail.slice(start)}`), { jitless: true }).at(-1);
  } catch {
    return undefined;
  }
}

function readTail(path: string): string {
  const fd = openSync(path, "r");
  try {
    const start = fstatSync(fd).size - TAIL_BYTES;
    const bytes = Buffer.allocUnsafe(TAIL_BYTES);
    return start > 0 ? bytes.toString("utf8", 0, readSync(fd, bytes, 0, TAIL_BYTES, start)) : "";
  } finally {
    closeSync(fd);
  }
}
