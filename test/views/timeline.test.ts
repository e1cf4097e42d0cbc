import { expect, test } from "vitest";
import { toPlain } from "../../src/views/plain.ts";
import { timeline } from "../../src/views/timeline.ts";

const commit = "a".repeat(40);
const at = (minute: number) => `2027-01-01T02:0${minute}:00.000Z`;
const check = (command: string, exitCode: number, minute: number) => ({
  ...{ stage: "check", command, commit, exitCode },
  ...{ startedAt: at(minute), durationMs: 1 },
});

test("a decision is credited with each command's last run before the question", () => {
  const decision = { verdict: "approve", by: "owner", via: "cli", at: at(6), digest: "d" };
  const moments = timeline({
    checkpoint: { createdAt: at(0), events: [] },
    work: {
      steps: [],
      checks: [check("lint", 1, 1), check("test", 0, 2), check("lint", 0, 3), check("test", 1, 4), check("late", 0, 7)],
    },
    proposals: [{ createdAt: at(5), digest: "d", status: "approved", effect: { commit }, decision }],
    ...{ agents: [], reports: [], notices: [] },
  });
  expect(toPlain(moments.find((moment) => moment.at === decision.at).text)).toMatch(/Passed on aaaaaaa: lint\.$/);
});
