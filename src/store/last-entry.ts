import { closeSync, openSync, readSync } from "node:fs";
import type * as z from "zod";

const TAIL_BYTES = 2048;
/** Asking a file's size costs more than reading all of it into a buffer that is used again. */
const LONGEST_BYTES = 2 ** 18;
let bytes: Buffer | undefined;

/**
 * The last entry of a stored list, without parsing the rest. Undefined if the list is huge, missing or not as
 * it was written: the caller then reads it whole, which also names any damage.
 */
export function lastEntry<T>(path: string, list: z.ZodType<T[]>): T | undefined {
  try {
    const tail = readTail(path);
    // Only a top-level entry starts one space in.
    const start = tail.lastIndexOf("\n {\n");
    return start < 0 ? undefined : list.parse(JSON.parse(`[${tail.slice(start)}`)).at(-1);
  } catch {
    return undefined;
  }
}

function readTail(path: string): string {
  const fd = openSync(path, "r");
  try {
    bytes ??= Buffer.allocUnsafe(LONGEST_BYTES);
    const end = readSync(fd, bytes, 0, LONGEST_BYTES, 0);
    return end < LONGEST_BYTES ? bytes.toString("utf8", Math.max(0, end - TAIL_BYTES), end) : "";
  } finally {
    closeSync(fd);
  }
}
