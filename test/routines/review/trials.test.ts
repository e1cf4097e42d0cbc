import { expect, test } from "vitest";
import { site } from "./site.ts";
import { moves, published, reasonsFor } from "./world.ts";

const minor = published("1.0.0", "1.1.0");
const three = (more) =>
  site(
    { dependencies: { a: "^1.0.0", b: "^1.0.0", c: "^1.0.0" } },
    { a: minor, b: minor, c: minor },
    { ...more, manager: "bun" },
  );

test("a culprit is left out with its failing lines, after three runs", async () => {
  const world = await three({ bad: [["b@1.1.0"]] });
  const { id, report, proposals, checks } = await world.night();
  expect(moves(report.data)).toEqual(["a@1.1.0", "c@1.1.0"]);
  expect(world.checksRun()).toBe(3);
  expect(checks).toContainEqual(
    expect.objectContaining({ command: "node test.cjs", commit: proposals[0].effect.commit, exitCode: 0 }),
  );
  expect(await world.shown({ id })).toContain("TypeError in b@1.1.0");
});

test("two updates that fail only as a pair are not proposed together", async () => {
  const world = await three({ bad: [["a@1.1.0", "b@1.1.0"]] });
  const { data } = (await world.night()).report;
  expect(moves(data)).toEqual(["a@1.1.0", "c@1.1.0"]);
  expect(reasonsFor(data, "b")).toBe('1.1.0 fails "node test.cjs" together with a 1.1.0');
});

test("checks that fail without any update blame no package, and are told once", async () => {
  const world = await three({ bad: [[]] });
  const [first, second] = [await world.night(), await world.night()];
  expect(first.report).toMatchObject({
    summary: "The checks fail without any update",
    data: { memory: { holds: [] } },
  });
  expect([first, second].map(({ report, proposals }) => [report.notify, proposals])).toEqual([
    [true, []],
    [false, []],
  ]);
});

test("an update that cannot be locked is left out, and afterUpdate is part of the commit", async () => {
  const catalogue = { a: minor, b: { versions: { "1.0.0": {}, "1.1.0": { dependencies: { a: "^7.0.0" } } } } };
  const review = { afterUpdate: "node -p \"require('a').version\" > generated.txt" };
  const world = await site({ dependencies: { a: "^1.0.0", b: "^1.0.0" } }, catalogue, { review });
  const run = await world.decide("approve", await world.night());
  expect(reasonsFor(run.report.data, "b")).toBe("1.1.0 could not be applied");
  expect(await world.fileOf(run, "generated.txt")).toBe("1.1.0\n");
});

test("a flaky check blames nothing; a revision that names nothing asks again, and one that does tests the rest", async () => {
  const world = await three({ flakes: [1] });
  const first = await world.night();
  expect(first.report.data.updates).toHaveLength(3);
  expect(first.proposals[0].risk[0]).toContain("may be flaky");
  const unclear = await world.decide("revise", first, "--without", "lodash");
  expect(JSON.stringify(unclear.report.blocks)).toContain("names none of these updates");
  expect(world.checksRun()).toBe(2);
  const revised = await world.decide("revise", unclear, "--without", "b");
  expect(revised.proposals.map(({ status }) => status)).toEqual(["revised", "revised", "pending"]);
  expect(moves(revised.report.data)).toEqual(["a@1.1.0", "c@1.1.0"]);
  expect(world.checksRun()).toBe(3);
});
