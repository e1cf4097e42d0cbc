import { expect, test } from "vitest";
import { leftOutBy } from "../../../routines/review/nights/revision.ts";
import { commitMessage } from "../../../routines/review/trial/apply.ts";
import { risksOf } from "../../../routines/review/trial/risk.ts";
import { daysAgo, factsOf, flaw, lock, published } from "./world.ts";

const update = { name: "a", from: "1.0.0", to: "1.1.0", bump: "minor", fixes: [] };

function risks(before, after, { others = {}, checks = ["npm test"], edit = (_end) => {} } = {}) {
  const catalogue = { a: { versions: { "1.0.0": before, "1.1.0": after } }, n: published("1.0.0"), ...others };
  const facts = factsOf({ a: "1.0.0", n: "1.0.0" }, catalogue);
  const end = lock({ a: "1.1.0", n: "1.0.0" }, catalogue);
  edit(end);
  return risksOf({ ...facts, start: facts.project, end, updates: [update], checks });
}

const script = { scripts: { postinstall: "node fetch.js" } };

test.each([
  [{}, script, "New install script: a 1.1.0."],
  [{ license: "MIT" }, { license: { type: "BUSL-1.1" } }, "Licence changed: a 1.1.0 (MIT → BUSL-1.1)."],
  [
    { _npmUser: { name: "owner" } },
    { _npmUser: { name: "outsider" } },
    "Publisher changed: a 1.1.0 (owner → outsider).",
  ],
  [{ dist: { attestations: { provenance: {} } } }, {}, "Provenance lost: a 1.1.0."],
  [{}, { time: daysAgo(1) }, "Younger than the minimum age: a 1.1.0."],
])("%j becoming %j is a risk", (before, after, risk) => {
  expect(risks(before, after)).toEqual([risk]);
});

test("what has not changed is no risk", () => {
  expect(risks(script, script)).toEqual([expect.stringMatching(/^Behaviour that the checks do not cover/)]);
});

test("what an update drags in is inspected too", () => {
  const t = { versions: { "1.0.0": script }, advisories: [flaw("*")] };
  expect(risks({}, { dependencies: { t: "1" } }, { others: { t } })).toEqual([
    "Has an advisory: t 1.0.0 (1).",
    "New install script: t 1.0.0.",
    "New transitive packages: t 1.0.0.",
  ]);
});

test("a repository with no tests", () => {
  expect(risks({}, {}, { checks: [] })).toEqual(["No checks were found: only the install was tried."]);
  expect(risks({}, {}, { checks: ["npm run lint"] })).toEqual(["No check looks like a test: only npm run lint ran."]);
});

test("case 10: an entry rewritten outside the update's subtree is listed", () => {
  const edit = (end) => Object.assign(end.locked.at(-1), { fingerprint: "without libc" });
  expect(risks({}, {}, { edit })).toEqual(["Lockfile entries changed outside these updates: n@1.0.0."]);
});

test("the commit's subject stays short", () => {
  const many = Array.from({ length: 9 }, (_, i) => ({ ...update, name: `package-${i}` }));
  expect(commitMessage([update])).toMatch(/^chore\(deps\): update a to 1\.1\.0\n/);
  expect(commitMessage(many)).toMatch(/^chore\(deps\): update 9 dependencies\n\n- package-0 1\.0\.0 to 1\.1\.0\n/);
});

const offered = [["lodash"], ["lodash.get"], ["react", "r"], ["react-dom", "r"], ["@types/node"], ["zod"]].map(
  ([name, unit = name]) => ({ name, unit }),
);

test.each([
  ["without lodash", "lodash"],
  ["Without lodash, react and zod.", "lodash react react-dom zod"],
  ["lodash.get", "lodash.get"],
  ["please skip `Zod@4.1.0` for now", "zod"],
  ["without @types/*", "@types/node"],
  ["without <http://lodash.get|lodash.get>", "lodash.get"],
  ["keep zod but not lodash", "lodash"],
  ["without zod, keep lodash", "zod"],
  ["only zod", ""],
  ["without lodahs", ""],
  ["", ""],
])("the note %j leaves out %j", (note, names) => {
  expect(
    leftOutBy(note, offered)
      .map(({ name }) => name)
      .join(" "),
  ).toBe(names);
});
