import { describe, expect, test } from "vitest";
import { linkFor } from "../../../routines/review/choose/links.ts";
import { options } from "../../../routines/review/options.ts";
import { choose, daysAgo, flaw, lock, moves, published, reasonsFor } from "./world.ts";

const A = { a: "^1.0.0" };
const all = (catalogue) => Object.fromEntries(Object.keys(catalogue).map((name) => [name, "^1.0.0"]));
const hold = (name, version, cause = "rejected") => ({ name, version, cause, reason: "was held", at: daysAgo(10) });

describe("order and places", () => {
  const catalogue = {
    a: published("1.0.0", "1.1.0"),
    b: published("1.0.0", "1.0.1"),
    c: { versions: { "1.0.0": { deprecated: "Use 1.2" }, "1.2.0": {} } },
    d: { ...published("1.0.0", "1.0.1"), advisories: [flaw("<1.0.1", "low")] },
    e: { ...published("1.0.0", "1.3.0"), advisories: [flaw("<1.3.0", "critical")] },
    f: published("1.0.0", "1.1.0"),
  };

  test("advisories by severity, then deprecated, patches and minors, five in all", () => {
    const chosen = choose(all(catalogue), catalogue);
    expect(moves(chosen)).toEqual(["e@1.3.0", "d@1.0.1", "c@1.2.0", "b@1.0.1", "a@1.1.0"]);
    expect(reasonsFor(chosen, "f")).toBe("1.1.0 waits for a place (maxUpdates is 5)");
  });

  test("only: security", () => {
    expect(moves(choose(all(catalogue), catalogue, { options: { only: "security" } }))).toEqual(["e@1.3.0", "d@1.0.1"]);
  });

  test("a held version uses no place", () => {
    expect(moves(choose(all(catalogue), catalogue, { holds: [hold("b", "1.0.1")] }))).toContain("f@1.1.0");
  });

  test("an advisory with no place stays listed", () => {
    const chosen = choose(all(catalogue), catalogue, { options: { maxUpdates: 1 } });
    expect(reasonsFor(chosen, "d")).toContain("1.0.0 has a low advisory (1); the fix waits for a place");
  });

  test("a group takes one place; one by name is never split, one by size may be", () => {
    const groups = { pair: ["a", "f"], patches: { bump: "patch" } };
    const { updates } = choose(all(catalogue), catalogue, { options: { groups, maxUpdates: 4 } });
    const unitOf = (name) => updates.find((update) => update.name === name).unit;
    expect(updates).toHaveLength(6);
    expect(unitOf("a")).toBe(unitOf("f"));
    expect(unitOf("b")).not.toBe(unitOf("d"));
  });
});

describe("the target", () => {
  test.each([
    ["1.0.0", "2.0.0"],
    ["0.1.0", "0.2.0"],
    ["0.0.1", "0.0.2"],
  ])("%s to %s is listed, and proposed only by opt-in or for an advisory", (from, to) => {
    const [has, a] = [{ a: `^${from}` }, published(from, to)];
    expect(moves(choose(has, { a }))).toEqual([]);
    expect(reasonsFor(choose(has, { a }), "a")).toBe(`${to} is a breaking-range update from ${from}`);
    expect(moves(choose(has, { a }, { options: { majors: true } }))).toEqual([`a@${to}`]);
    expect(moves(choose(has, { a }, { options: { majors: "b" } }))).toEqual([]);
    expect(moves(choose(has, { a: { ...a, advisories: [flaw(`<${to}`)] } }))).toEqual([`a@${to}`]);
  });

  test("case 5: a deprecated target is passed over", () => {
    const a = { versions: { "1.0.0": {}, "1.0.1": {}, "1.1.0": { deprecated: "Broken" }, "2.0.0": {} } };
    expect(moves(choose(A, { a }))).toEqual(["a@1.0.1"]);
  });

  test.each([{}, { deprecated: "A mistake" }])("case 6: nothing above latest (%o)", (high) => {
    const a = { versions: { "6.0.2": {}, "6.65.0": high }, distTags: { latest: "6.0.2" } };
    expect(choose({ a: "^6.0.2" }, { a })).toMatchObject({ updates: [], skipped: [] });
  });

  test.each(["<=1.4.4", "<1.4.5"])("case 7: latest is a prerelease, with an advisory on %s", (range) => {
    const versions = { "1.4.4": { deprecated: "Vulnerable" }, "1.4.5-lts.1": {} };
    const a = { versions, distTags: { latest: "1.4.5-lts.1" }, advisories: [flaw(range)] };
    const chosen = choose({ a: "^1.4.4" }, { a });
    expect(moves(chosen)).toEqual([]);
    expect(chosen.advisories[0].reason).toMatch(range === "<1.4.5" ? /prerelease/ : /the only fix is a prerelease/);
    expect(reasonsFor(chosen, "a")).toContain("1.4.4 is deprecated: Vulnerable");
  });

  test("a prerelease in use follows its own series, and no other", () => {
    const a = published("1.0.0", "2.0.0-beta.1", "2.0.0-beta.2", "2.1.0-beta.1");
    expect(moves(choose({ a: "2.0.0-beta.1" }, { a }))).toEqual(["a@2.0.0-beta.2"]);
  });

  const young = {
    "1.0.0": {},
    "1.0.1": { time: daysAgo(3) },
    "1.0.2": { time: daysAgo(2) },
    "1.0.3": { time: daysAgo(1) },
  };
  test("nothing younger than the minimum age", () => {
    const chosen = choose(A, { a: { versions: young } });
    expect(moves(chosen)).toEqual(["a@1.0.1"]);
    expect(reasonsFor(chosen, "a")).toContain("1.0.3 is too young");
  });

  test("a fix may be young, and is then the smallest step", () => {
    expect(moves(choose(A, { a: { versions: young, advisories: [flaw("<1.0.2")] } }))).toEqual(["a@1.0.2"]);
  });

  test("a version with no publish time is of unknown age", () => {
    const a = { versions: { "1.0.0": {}, "1.0.1": { time: undefined } } };
    expect(choose(A, { a })).toMatchObject({ updates: [], skipped: [{ kind: "unknown" }] });
    expect(moves(choose(A, { a }, { cutoff: Number.POSITIVE_INFINITY }))).toEqual(["a@1.0.1"]);
  });

  test("a fix stays in the nearest line, unless a further one fixes more", () => {
    const a = published("1.0.0", "1.0.1", "1.1.0", "2.0.0", "2.1.0", "3.0.0");
    expect(moves(choose(A, { a: { ...a, advisories: [flaw("<1.0.1")] } }))).toEqual(["a@1.1.0"]);
    const advisories = [flaw("<1.0.1"), flaw("<2.0.0", "low", 2)];
    expect(choose(A, { a: { ...a, advisories } }).updates).toMatchObject([{ to: "2.1.0", fixes: [{}, {}] }]);
  });

  test("an update never walks into a known advisory", () => {
    const a = { ...published("1.0.0", "1.0.1", "1.1.0"), advisories: [flaw("1.1.0")] };
    expect(moves(choose(A, { a }))).toEqual(["a@1.0.1"]);
  });

  test("engines: no Node that works today is given up", () => {
    const on = (node) => ({ engines: { node } });
    const a = { versions: { "1.0.0": on(">=16"), "1.1.0": on("^18.18 || >=20"), "1.2.0": on(">=22") } };
    expect(moves(choose(A, { a }, { nodes: ["18", "20.19.0"] }))).toEqual(["a@1.1.0"]);
    expect(reasonsFor(choose(A, { a }), "a")).toBe("1.2.0 needs Node >=22, and the project uses 20.19.0");
    expect(moves(choose(A, { a }, { nodes: ["14"] }))).toEqual(["a@1.2.0"]);
  });

  test.each([
    ["@s/a", []],
    ["@s/*", []],
    ["*", []],
    ["@s/a@>=1.1", ["@s/a@1.0.1"]],
    [{ name: "@s/*", versions: "1.1.0" }, ["@s/a@1.0.1"]],
    ["@s/ab", ["@s/a@1.1.0"]],
  ])("ignore: %j", (ignore, expected) => {
    const catalogue = { "@s/a": published("1.0.0", "1.0.1", "1.1.0") };
    expect(moves(choose(all(catalogue), catalogue, { options: { ignore } }))).toEqual(expected);
  });

  test("Expo's pins, and its own SDK", () => {
    const catalogue = {
      expo: published("1.0.0", "1.0.1", "2.0.0"),
      "expo-font": published("1.0.0", "1.0.1", "1.1.0"),
      other: published("1.0.0", "1.1.0"),
    };
    const run = (expo) => moves(choose(all(catalogue), catalogue, { expo, options: { majors: true } }));
    expect(run({ "expo-font": "~1.0.0" })).toEqual(["expo@1.0.1", "expo-font@1.0.1", "other@1.1.0"]);
    expect(run("unknown")).toEqual(["expo@1.0.1", "other@1.1.0"]);
  });

  test("a hold covers the versions below it, but not a newer one or a later backport", () => {
    const a = published("1.0.0", "1.0.1", "1.1.0");
    const holds = [hold("a", "1.1.0")];
    expect(moves(choose(A, { a }, { holds }))).toEqual([]);
    expect(moves(choose(A, { a: published("1.0.0", "1.1.0", "1.2.0") }, { holds }))).toEqual(["a@1.2.0"]);
    const backport = { versions: { "1.0.0": {}, "1.0.2": { time: daysAgo(5) }, "1.1.0": {} } };
    expect(moves(choose(A, { a: backport }, { holds }))).toEqual(["a@1.0.2"]);
  });

  test("a major that breaks does not hold back the line in use", () => {
    const settings = { holds: [hold("a", "2.0.0", "breaks")], options: { majors: true } };
    expect(moves(choose(A, { a: published("1.0.0", "1.1.0", "2.0.0") }, settings))).toEqual(["a@1.1.0"]);
  });

  test("an advisory whose fix is held stays visible", () => {
    const a = { ...published("1.0.0", "1.0.1"), advisories: [flaw("<1.0.1")] };
    const chosen = choose(A, { a }, { holds: [hold("a", "1.0.1")] });
    expect(chosen).toMatchObject({ updates: [], advisories: [{ reason: "the fix, 1.0.1, was held" }] });
  });
});

describe("packages that move together", () => {
  const peer = (range) => ({ peerDependencies: { host: range } });
  const host = published("1.0.0", "2.0.0");
  const q = { versions: { "1.0.0": peer("^1"), "2.0.0": peer("^2") } };
  const p = { versions: { "1.0.0": peer("^1") } };
  const majors = { options: { majors: true, maxUpdates: 1 } };

  test("case 8: a peer that cannot follow stops both, and is named", () => {
    const chosen = choose(all({ host, p, q }), { host, p, q }, majors);
    expect(moves(chosen)).toEqual([]);
    for (const name of ["host", "q"]) expect(reasonsFor(chosen, name)).toContain("p 1.0.0 needs host ^1");
  });

  test("case 8: without it they are one update", () => {
    expect(moves(choose(all({ host, q }), { host, q }, majors))).toEqual(["host@2.0.0", "q@2.0.0"]);
  });

  test("a package that its peer takes only part of the way says why it stops", () => {
    const a = { versions: { "1.0.0": peer("^1"), "2.0.0": peer("^2") } };
    const catalogue = { a, host: published("1.0.0", "2.0.0", "3.0.0") };
    const chosen = choose(all(catalogue), catalogue, { options: { majors: true } });
    expect(moves(chosen)).toEqual(["a@2.0.0", "host@2.0.0"]);
    expect(reasonsFor(chosen, "host")).toBe("3.0.0 conflicts with a peer: a 2.0.0 needs host ^2");
  });

  test("a fix brings its peer along, breaking or not", () => {
    const catalogue = { host: { ...host, advisories: [flaw("<2")] }, q };
    expect(moves(choose(all(catalogue), catalogue))).toEqual(["host@2.0.0", "q@2.0.0"]);
  });

  test("a conflict falls back to the highest release that fits", () => {
    const catalogue = { host: published("1.0.0", "1.5.0", "2.0.0"), p };
    expect(moves(choose(all(catalogue), catalogue, majors))).toEqual(["host@1.5.0"]);
  });

  test("a range that is broken already stops nothing", () => {
    const catalogue = { host: published("1.0.0", "1.1.0"), p: { versions: { "1.0.0": peer("^0.5") } } };
    expect(moves(choose(all(catalogue), catalogue))).toEqual(["host@1.1.0"]);
  });

  test("React's packages, and those released in step from one repository", () => {
    const from = (repository) => ({ versions: { "1.0.0": {}, "1.1.0": { repository } } });
    const catalogue = { react: from(), "react-dom": from(), x: from("o/mono"), y: from("o/mono"), z: from("o/z") };
    const chosen = choose(all(catalogue), catalogue, { options: { maxUpdates: 2 } });
    expect(moves(chosen)).toEqual(["react@1.1.0", "react-dom@1.1.0", "x@1.1.0", "y@1.1.0"]);
  });
});

describe("an advisory in a transitive package", () => {
  const t = { ...published("1.0.0", "1.0.1"), advisories: [flaw("<1.0.1")] };
  const needs = (dependencies) => ({ dependencies });
  const loose = { versions: { "1.0.0": needs({ t: "^1.0.0" }) } };
  const pinning = { versions: { "1.0.0": needs({ t: "1.0.0" }), "1.1.0": needs({ t: "1.0.1" }) } };

  test("is fixed in the lockfile, with its path", () => {
    const { updates } = choose(A, { a: loose, t });
    expect(updates).toMatchObject([{ name: "t", to: "1.0.1", transitive: true, fixes: [{ path: ["a", "t"] }] }]);
  });

  test("takes the range from the registry where the lockfile has none", () => {
    const { locked } = lock(A, { a: pinning, t });
    for (const need of locked.flatMap((entry) => entry.needs)) need.range = undefined;
    expect(moves(choose(A, { a: pinning, t }, { project: { locked } }))).toEqual(["a@1.1.0"]);
  });

  test("is fixed through a parent that pins it, at any depth", () => {
    expect(choose(A, { a: pinning, t }).updates).toMatchObject([{ name: "a", fixes: [{ name: "t" }] }]);
    const a = { versions: { "1.0.0": needs({ m: "^1.0.0" }) } };
    expect(choose(A, { a, m: pinning, t }).updates).toMatchObject([{ name: "m", transitive: true }]);
    const strict = { versions: { "1.0.0": needs({ m: "1.0.0" }), "2.0.0": needs({ m: "^1.1.0" }) } };
    const { updates } = choose(A, { a: strict, m: pinning, t });
    expect(updates).toMatchObject([{ name: "a", to: "2.0.0", fixes: [{ path: ["a", "m", "t"] }] }]);
  });

  test("with two parents, moves the one that pins it and the copy that the other keeps", () => {
    const { updates } = choose(
      { a: "^1.0.0", b: "^1.0.0" },
      { a: pinning, b: loose, t },
      { options: { maxUpdates: 1 } },
    );
    expect(moves({ updates })).toEqual(["a@1.1.0", "t@1.0.1"]);
  });

  test("with no fix, is left behind by a parent that drops it", () => {
    const hopeless = { ...published("1.0.0"), advisories: [flaw("*")] };
    expect(choose(A, { a: loose, t: hopeless }).advisories[0].reason).toBe("no fix has been published");
    const a = { versions: { ...loose.versions, "1.1.0": {} } };
    expect(choose(A, { a, t: hopeless }).updates).toMatchObject([{ name: "a", fixes: [{ name: "t" }] }]);
  });

  test("names the parent that does not allow the fix", () => {
    const a = { versions: { "1.0.0": needs({ t: "1.0.0" }) } };
    expect(choose(A, { a, t }).advisories[0].reason).toBe("no release of a allows a fixed t");
  });

  test("case 4: is blocked by an override, unless that allows the fix", () => {
    const under = (range) => choose(A, { a: loose, t }, { project: { overrides: [{ name: "t", range }] } });
    expect(moves(under("1.0.0"))).toEqual([]);
    expect(reasonsFor(under("1.0.0"), "t")).toContain("blocked by the override t: 1.0.0");
    expect(moves(under("~1.0.0"))).toEqual(["t@1.0.1"]);
  });

  test("ends in a cycle of parents", () => {
    const a = { versions: { "1.0.0": needs({ m: "1.0.0" }) } };
    const m = { versions: { "1.0.0": needs({ t: "1.0.0" }) } };
    const cyclic = { ...t, versions: { "1.0.0": needs({ m: "1.0.0" }), "1.0.1": {} } };
    expect(choose(A, { a, m, t: cyclic })).toMatchObject({ updates: [], advisories: [{ path: ["a", "m", "t"] }] });
  });
});

test.each([
  ["git+https://github.com/o/r.git", "https://github.com/o/r/releases"],
  ["git+ssh://git@github.com/o/r.js.git#main", "https://github.com/o/r.js/releases"],
  ["git@github.com:o/r.git", "https://github.com/o/r/releases"],
  ["https://github.com/o/r/tree/main/packages/x", "https://github.com/o/r/releases"],
  ["o/r", "https://github.com/o/r/releases"],
  ["gitlab:o/r", "https://gitlab.com/o/r/-/releases"],
  ["https://code.example.invalid/r", "https://code.example.invalid/r"],
  ["https://user:secret@code.example.invalid/r", undefined],
  ["javascript:alert(1)", undefined],
])("the link for %s", (repository, url) => {
  expect(linkFor({ repository }, {}, {})?.url).toBe(url);
});

test("the link compares two commits when the registry names both", () => {
  expect(linkFor({ repository: "o/r" }, { commit: "a".repeat(40) }, { commit: "b".repeat(40) }).url).toBe(
    "https://github.com/o/r/compare/aaaaaaaaaaaa...bbbbbbbbbbbb",
  );
});

test.each([{ ignore: "a@not a range" }, { maxUpdates: 0 }, { minimumAge: 3 }, { osv: "ftp://x" }, { merge: "always" }])(
  "the options refuse %j",
  (given) => expect(options.safeParse(given).success).toBe(false),
);
