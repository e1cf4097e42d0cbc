import { defineConfig } from "vitest/config";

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
    maxWorkers: 4,
  },
});
