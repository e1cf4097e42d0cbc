import { closeSync, fsyncSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { writeWhole } from "../base/write.ts";

/** After a crash or on a full disk, the file holds the old text or the new, whole. The caller holds its lock. */
export function writeDurably(path: string, text: string): void {
  writeWhole(path, text, { mode: 0o600, flush: true, draft: `${path}.draft` });
  syncFolder(dirname(path));
}

export function makeFolder(path: string): void {
  const first = mkdirSync(path, { recursive: true, mode: 0o700 });
  if (first) syncFolder(dirname(first));
}

function syncFolder(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
