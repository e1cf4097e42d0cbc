import fc from "fast-check";
import { expect, test } from "vitest";
import { runId } from "../../src/schedule/run-id.ts";

const night = {
  routine: "review",
  version: 1,
  repoName: "task-notes",
  repoIdentity: "github.com/owner/task-notes",
  timezone: "Asia/Singapore",
  period: "2026-08-08",
  key: undefined,
  successor: 0,
};

test("an id never changes between releases, since stored runs are found by it", () => {
  expect(runId(night)).toMatchInlineSnapshot(`"review-2026-08-08-Asia-Singapore-task-notes-6825ff"`);
});

test.each([{ version: 2 }, { repoIdentity: "/code/task-notes" }, { key: "a goal" }, { successor: 1 }])(
  "%j changes only the tail",
  (change) => {
    const id = runId({ ...night, ...change });
    expect(id).toMatch(/^review-2026-08-08-Asia-Singapore-task-notes-[0-9a-f]{6}$/);
    expect(id).not.toBe(runId(night));
  },
);

test("the zone keeps the user's spelling, and its sign counts", () => {
  expect(runId({ ...night, timezone: "Asia/Kolkata" })).toContain("-Asia-Kolkata-");
  expect(runId({ ...night, timezone: "Etc/GMT+5" })).not.toBe(runId({ ...night, timezone: "Etc/GMT-5" }));
});

test("a run without a period shows its key and ignores the zone", () => {
  const once = { ...night, period: undefined, key: "Add a priority field, saved, shown and tested" };
  expect(runId(once)).toMatch(/^review-Add-a-priority-field-saved-shown-and-tes-task-notes-[0-9a-f]{6}$/);
  expect(runId({ ...once, timezone: "UTC" })).toBe(runId(once));
  expect(runId({ ...once, key: `${once.key}!` })).not.toBe(runId(once));
});

test("any names give an id that is safe as a file and branch name", () => {
  const text = fc.oneof(fc.string({ size: "large" }), fc.string({ unit: "binary" }), fc.constant("../a.lock"));
  const names = fc.record({
    routine: text,
    repoName: text,
    timezone: text,
    key: text,
    period: fc.constantFrom(undefined, "2026-08-08T0600"),
  });
  fc.assert(
    fc.property(names, (parts) => {
      const id = runId({ ...night, ...parts });
      expect(id).toMatch(/^\w+(-\w+)*$/);
      expect(id.length).toBeLessThan(150);
    }),
    { seed: 4 },
  );
});
