import fc from "fast-check";
import semver from "semver";
import { describe, expect, test } from "vitest";
import { unitsOf } from "../../../routines/review/choose/places.ts";
import { readPackument } from "../../../routines/review/lookup/packument.ts";
import { findCulprits } from "../../../routines/review/trial/culprits.ts";
import { suspectsOf } from "../../../routines/review/trial/trials.ts";
import { choose, DAY, daysAgo, flaw, NOW } from "./world.ts";

const settings = { seed: 20_260_615, numRuns: 400 };

describe("choosing", () => {
  const NAMES = ["a", "b", "c", "d", "e", "f"];
  const LATER = ["1.0.1", "1.1.0-rc.1", "1.1.0", "1.2.0", "2.0.0", "2.1.0"];
  const peers = fc.dictionary(fc.constantFrom(...NAMES), fc.constantFrom("^1", "^1.1", "^2", ">=1", "1.0.0"), {
    maxKeys: 1,
  });
  const release = fc.record({
    time: fc.constantFrom(1, 50, 100).map((days) => daysAgo(days)),
    deprecated: fc.constantFrom(undefined, undefined, undefined, "No"),
    peerDependencies: peers,
  });
  const pkg = fc
    .record({
      first: release,
      later: fc.dictionary(fc.constantFrom(...LATER), release, { minKeys: 1 }),
      pick: fc.nat(),
      advisories: fc.subarray([flaw("<1.1.0"), flaw("<2.0.0", "low", 2)], { maxLength: 1 }),
    })
    .map(({ first, later, pick, advisories }) => {
      const versions = { "1.0.0": first, ...later };
      return { versions, advisories, distTags: { latest: Object.keys(versions).at(-1 - (pick % 2)) } };
    });
  const world = fc.record({
    catalogue: fc.record(Object.fromEntries(NAMES.map((name) => [name, pkg]))),
    options: fc.record({
      majors: fc.boolean(),
      maxUpdates: fc.integer({ min: 1, max: 6 }),
      ignore: fc.subarray(NAMES, { maxLength: 1 }),
    }),
  });
  const has = Object.fromEntries(NAMES.map((name) => [name, "1.0.0"]));

  test("every update keeps every rule, and every advisory is fixed or explained", () => {
    fc.assert(
      fc.property(world, ({ catalogue, options }) => {
        const { updates, advisories } = choose(has, catalogue, { options });
        expect(unitsOf(updates).length).toBeLessThanOrEqual(options.maxUpdates);
        for (const unit of unitsOf(updates)) {
          const isFix = unit.some(({ fixes }) => fixes.length > 0);
          for (const { name, from, to, fixes } of unit) {
            const { versions, distTags } = catalogue[name];
            expect(semver.gt(to, from) && semver.lte(to, distTags.latest) && !semver.prerelease(to)).toBe(true);
            expect(versions[to].deprecated).toBeUndefined();
            expect(options.ignore).not.toContain(name);
            expect(isFix || Date.parse(versions[to].time) <= NOW - 3 * DAY).toBe(true);
            expect(isFix || options.majors || semver.major(to) === 1).toBe(true);
            for (const { range } of fixes) expect(semver.satisfies(to, range)).toBe(false);
          }
        }
        const fixed = updates.flatMap(({ fixes }) => fixes.map(({ name }) => name));
        for (const { name, reason } of advisories) expect(Boolean(reason)).toBe(!fixed.includes(name));
      }),
      settings,
    );
  });

  test("any subset of the units keeps the peer ranges that held", () => {
    fc.assert(
      fc.property(world, fc.nat(), ({ catalogue, options }, mask) => {
        const kept = unitsOf(choose(has, catalogue, { options }).updates).filter((_, i) => (mask >> i) & 1);
        const after = { ...has, ...Object.fromEntries(kept.flat().map(({ name, to }) => [name, to])) };
        const holds = (at, plugin, host) =>
          semver.satisfies(at[host], catalogue[plugin].versions[at[plugin]].peerDependencies[host] ?? "*");
        for (const plugin of NAMES) {
          for (const host of NAMES.filter((name) => name !== plugin && holds(has, plugin, name))) {
            expect(holds(after, plugin, host), `${plugin} and ${host}`).toBe(true);
          }
        }
      }),
      { ...settings, numRuns: 500 },
    );
  });

  test("the order of the manifest does not matter", () => {
    const reversed = Object.fromEntries(Object.entries(has).reverse());
    fc.assert(
      fc.property(world, ({ catalogue, options }) => {
        expect(choose(reversed, catalogue, { options })).toEqual(choose(has, catalogue, { options }));
      }),
      { ...settings, numRuns: 100 },
    );
  });
});

describe("the search for culprits", () => {
  /** `bad` are the sets that fail; the run numbered `flake` fails whatever it holds. Failures name `named`. */
  async function search(count, bad, { flake = -1, named = [] } = {}) {
    const runs = [];
    const fails = (set) => bad.some((combination) => combination.every((unit) => set.includes(unit)));
    const units = Array.from({ length: count }, (_, i) => i);
    const run = async (set) => (runs.push(set) - 1 === flake || fails(set) ? "failed" : undefined);
    const verdict = await findCulprits(units, run, (_, set) => set.filter((unit) => named.includes(unit)));
    return { ...verdict, runs, fails };
  }

  test("one run when all pass, and three when the failure names the culprit", async () => {
    expect((await search(5, [])).runs).toHaveLength(1);
    const { runs, culprits } = await search(5, [[3]], { named: [3] });
    expect(runs).toEqual([[0, 1, 2, 3, 4], [3], [0, 1, 2, 4]]);
    expect(culprits).toEqual([{ unit: 3, failure: "failed" }]);
  });

  test("one among 64 takes a dozen runs at most", async () => {
    for (const unit of [0, 17, 63]) expect((await search(64, [[unit]])).runs.length).toBeLessThanOrEqual(12);
  });

  test("a pair loses one member, and the other is named", async () => {
    expect(await search(5, [[1, 3]])).toMatchObject({
      passing: [0, 1, 2, 4],
      culprits: [{ unit: 3, together: { partner: 1 } }],
    });
  });

  test("a flake is reported, and blames nothing", async () => {
    expect(await search(3, [], { flake: 0, named: [1] })).toMatchObject({
      passing: [0, 1, 2],
      culprits: [],
      flaky: "failed",
    });
  });

  const scene = fc.integer({ min: 1, max: 8 }).chain((count) => {
    const unit = fc.nat(count - 1);
    return fc.record({
      count: fc.constant(count),
      bad: fc.array(fc.uniqueArray(unit, { minLength: 1, maxLength: 3 }), { maxLength: 3 }),
      flake: fc.integer({ min: -1, max: 12 }),
      named: fc.uniqueArray(unit, { maxLength: 3 }),
    });
  });

  test("whatever fails, is named or flakes once: the rest passed together and no innocent is blamed", async () => {
    await fc.assert(
      fc.asyncProperty(scene, async ({ count, bad, ...noise }) => {
        const { passing, culprits, runs, fails, broken } = await search(count, bad, noise);
        expect(broken).toBeUndefined();
        expect(fails(passing)).toBe(false);
        expect(runs).toContainEqual(passing);
        expect(passing.length + culprits.length).toBe(count);
        for (const { unit, together } of culprits) {
          expect(bad.flat()).toContain(unit);
          if (together?.partner !== undefined) expect(fails([unit, together.partner])).toBe(true);
        }
      }),
      { ...settings, numRuns: 3000 },
    );
  });

  test("a start commit that fails blames nothing, whatever is named", async () => {
    await fc.assert(
      fc.asyncProperty(scene, async ({ count, named }) => {
        const { broken, culprits, runs } = await search(count, [[]], { named });
        expect({ broken, culprits }).toEqual({ broken: "failed", culprits: undefined });
        expect(runs.length).toBeLessThanOrEqual(6);
      }),
      settings,
    );
  });

  test("suspects are whole names, the first mentioned first", () => {
    const units = ["a", "a-b", "jest", "@s/c", "d.js"].map((name) => [{ name }]);
    const lines = "> jest --ci\nError in node_modules/@s/c/index.js\n  a-b@1.1.0 broke, dxjs too";
    expect(suspectsOf({ lines }, units)).toEqual([[{ name: "@s/c" }], [{ name: "a-b" }]]);
  });
});

test("skipping a packument's old releases loses none that is wanted, in any order or layout", () => {
  const version = fc
    .tuple(fc.nat(2), fc.nat(2), fc.nat(1), fc.constantFrom("", "-rc.1"))
    .map(([a, b, c, pre]) => `${a}.${b}.${c}${pre}`);
  const scene = fc.record({
    all: fc.uniqueArray(version, { minLength: 1 }),
    floor: version,
    keys: fc.shuffledSubarray(["versions", "time", "readme", "other"], { minLength: 3 }),
    indent: fc.constantFrom(0, 0, 0, 2),
  });
  fc.assert(
    fc.property(scene, ({ all, floor, keys, indent }) => {
      const decoy = { versions: { [floor]: {} } };
      const parts = {
        versions: Object.fromEntries(all.map((one) => [one, { gitHead: one, ...(one.endsWith("1") && decoy) }])),
        time: Object.fromEntries(all.map((one) => [one, daysAgo(9)])),
        readme: JSON.stringify(decoy),
        other: decoy,
      };
      const text = JSON.stringify(Object.fromEntries(keys.map((key) => [key, parts[key]])), null, indent);
      const wanted = keys.includes("versions") ? semver.sort(all.filter((one) => semver.gte(one, floor))) : undefined;
      expect(readPackument(Buffer.from(text), floor)?.releases.map(({ commit }) => commit)).toEqual(wanted);
    }),
    { ...settings, numRuns: 2000 },
  );
});
