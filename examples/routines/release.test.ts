import { runRoutine } from "sereno/testing";
import { expect, test } from "vitest";
import release from "./release.ts";

test("the owner names a version, thinks again, and approves", async () => {
  const run = await runRoutine(release, {
    files: { "CHANGELOG.md": "## Unreleased\n- Faster.\n" },
    now: "2030-05-06T02:00Z",
    replies: { version: { answer: "1.1.0" }, "round-1/pr": { revise: "2.0.0" }, "round-2/pr": "approve" },
  });
  expect(run.proposals.map(({ status }) => status)).toEqual(["applied", "revised", "applied"]);
  expect(run.diff).toContain("+## 2.0.0 (2030-05-06)");
  expect(run.branches).toHaveLength(1);
});
