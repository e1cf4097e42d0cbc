// `sereno/testing`: a routine on the real engine, in a home and a repository that are thrown away.
import type { Routine } from "./engine/api.ts";
import { openTestbed, type RunSetup, type TestbedSetup, type TestedRun } from "./testing/testbed.ts";

export type { Reply, Script } from "./testing/script.ts";
export { openTestbed, type RunSetup, type Testbed, type TestbedSetup, type TestedRun } from "./testing/testbed.ts";

/** One run, as far as the script takes it. `openTestbed` is for more than one. */
export async function runRoutine<Options, Chosen>(
  routine: Routine<Options, Chosen>,
  setup: TestbedSetup & RunSetup = {},
): Promise<TestedRun> {
  const testbed = await openTestbed(setup);
  try {
    return await testbed.run(routine, setup);
  } finally {
    await testbed.close();
  }
}
