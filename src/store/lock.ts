// Kernel locks: they outlast a sleep and end with their holder. A lock file is never deleted while it can be in use.
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export interface Lock {
  fd: number;
  release(): void;
}

export const LOCK_POLL_MS = 20;

// Loaded on first use, since a command that only looks seldom needs it.
const kernel = (): typeof import("fs-native-extensions") => createRequire(import.meta.url)("fs-native-extensions");

function open(path: string): Lock {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const fd = openSync(path, "a+", 0o600);
  return { fd, release: () => closeSync(fd) };
}

export function tryLock(path: string): Lock | undefined {
  const lock = open(path);
  // A failed try may only have met `isHeld`, which shares the lock for an instant.
  do {
    if (kernel().tryLock(lock.fd)) return lock;
  } while (!isHeld(path));
  lock.release();
  return undefined;
}

/** Writes nothing. */
export function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const fd = openSync(path, "r");
  try {
    return !kernel().tryLock(fd, { shared: true });
  } finally {
    closeSync(fd);
  }
}

export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const lock = open(path);
  try {
    // Polled, because a blocking wait would take one of Node's four pool threads.
    while (!kernel().tryLock(lock.fd)) await sleep(LOCK_POLL_MS);
    return await work();
  } finally {
    lock.release();
  }
}

const heldHere = new Set<string>();

/** For a read, change and write with no pause in it. It may be entered again. */
export function withLockSync<T>(path: string, work: () => T): T {
  if (heldHere.has(path)) return work();
  const lock = open(path);
  try {
    kernel().waitForLockSync(lock.fd);
    heldHere.add(path);
    return work();
  } finally {
    heldHere.delete(path);
    lock.release();
  }
}
