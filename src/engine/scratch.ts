import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../base/digest.ts";
import type { RunStore } from "../store/run.ts";

/** Outside the home, because the path of a Unix socket in it must stay under about 100 bytes. */
export function tempDirOf({ folder }: RunStore): string {
  return join(tmpdir(), `sereno-${digest(folder).slice(0, 10)}`);
}

/** Not by `rm`, which could outlive a killed tick and delete what the next one has put there. */
export async function removeScratch(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async () => {
    // Go's module cache, for one, leaves folders that their owner may not write to.
    const { execa } = await import("execa");
    await execa("chmod", ["-R", "u+rwX", folder], { reject: false });
    await remove();
  });
}
