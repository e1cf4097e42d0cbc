import { onTestFinished } from "vitest";
import { makeWorld, type WorldOptions } from "./world.ts";

export * from "./world.ts";

/** A world that is taken down when the test ends. */
export async function world(options: WorldOptions = {}) {
  const made = await makeWorld(options);
  onTestFinished(made.close);
  return made;
}
