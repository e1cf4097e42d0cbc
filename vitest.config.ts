import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const SLOW = /\/(scopes|installed|managers|month|repair|kills|unattended|example)\.test\.ts$/;

/** A fresh clone has no timings, so Vitest goes by size, and a short but slow file would run last, alone. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "examples/routines/*.test.ts"],
    // `sereno` is loaded by Node, as it is in a project that has installed it.
    server: { deps: { external: [/\/dist\/(index|testing)\.js$/] } },
    exclude: ["**/node_modules/**"],
    // End-to-end tests start real programs; these bounds only catch a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // More than the cores, since they often wait on a timeout or a poll.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
});
