import { CLI, makeWorld, type World, type WorldOptions } from "../test/support/world.ts";
import type { Command } from "./measure.ts";

/** The tests' world, on the real clock unless asked: the movable one reads a file for every date. */
export async function inWorld<T>(
  options: WorldOptions & { movableClock?: boolean },
  work: (world: World) => Promise<T>,
): Promise<T> {
  const world = await makeWorld(options);
  if (!options.movableClock) delete world.env.NODE_OPTIONS;
  try {
    return await work(world);
  } finally {
    if (process.env.BENCH_KEEP) await keep(world);
    await world.close();
  }
}

/** For profiling by hand: the files and servers stay until this process gets SIGTERM. */
async function keep({ root }: World): Promise<void> {
  console.error(`Kept ${root} until: kill ${process.pid}`);
  await new Promise((resolve) => process.once("SIGTERM", resolve));
}

export function sereno({ root, env }: World, ...args: string[]): Command {
  return { argv: [process.execPath, CLI, ...args], cwd: root, env };
}

/** The smallest review that ends in a proposal. */
export const ONE_UPDATE = {
  catalogue: { left: { versions: { "1.0.0": {}, "1.0.1": {} } } },
  dependencies: { left: "1.0.0" },
};
