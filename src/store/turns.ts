import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isHeld, LOCK_POLL_MS, tryLock, withLockSync } from "./lock.ts";

/**
 * Runs `work` in one of `places`, in order of arrival across processes.
 * Each comer holds a numbered ticket, which is a lock, so a dead holder's place is free at once.
 */
export async function withTurn<T>(folder: string, places: number, work: () => Promise<T>): Promise<T> {
  // Tickets are made, probed and swept only under this lock, which is what makes deleting them safe.
  const guard = join(folder, "guard");
  const [number, ticket] = withLockSync(guard, () => {
    const next = Math.max(0, ...liveTickets(folder)) + 1;
    return [next, tryLock(join(folder, String(next)))] as const;
  });
  const ahead = (): number => withLockSync(guard, () => liveTickets(folder).filter((other) => other < number).length);
  try {
    while (ahead() >= places) await sleep(LOCK_POLL_MS * 2);
    return await work();
  } finally {
    ticket?.release();
  }
}

function liveTickets(folder: string): number[] {
  const live: number[] = [];
  for (const name of readdirSync(folder).filter((entry) => /^\d+$/.test(entry))) {
    if (isHeld(join(folder, name))) live.push(Number(name));
    else rmSync(join(folder, name));
  }
  return live;
}
