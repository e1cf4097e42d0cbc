import { renameSync, rmSync, writeFileSync } from "node:fs";

/** A reader sees the old file or the new, whole. A writer that holds a lock may name its `draft`, so that kills leave only one. */
export function writeWhole(
  path: string,
  content: string | Uint8Array,
  { draft = `${path}~${process.pid}`, ...options }: { mode?: number; flush?: boolean; draft?: string } = {},
): void {
  try {
    writeFileSync(draft, content, options);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
