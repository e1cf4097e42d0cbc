import fc from "fast-check";
import { expect, test } from "vitest";
import { readCards } from "../../../routines/stages/checks/cards.ts";
import { componentFaults } from "../../../routines/stages/checks/components.ts";
import { branchModel, readPlan } from "../../../routines/stages/checks/plan.ts";
import { sourceFaults } from "../../../routines/stages/checks/sources.ts";
import { planFiles } from "./plans.ts";

const repo = { "src/a.js": "one\r\ntwo\r\n", "app/[id]/page.tsx": "one" };
const ground = {
  snapshot: {
    commit: "c",
    list: async () => Object.keys(repo),
    read: async (path) => (Object.hasOwn(repo, path) ? Buffer.from(repo[path]) : undefined),
  },
  documents: { "01-what/intent.md": "one\n" },
  answers: ["abc123"],
  ownersWords: ["At https://example.org:8080/, or https://example.org/a.html"],
  search: async () => [],
  exitCodes: new Map([["[ -f a ] || grep -q 'x]' b", 1]]),
};

test.each([
  ["src/a.js:2", undefined],
  ["`./src/a.js:1-2`", undefined],
  ["app/[id]/page.tsx:1", undefined],
  ["01-what/intent.md:1", undefined],
  ["https://example.org:8080", undefined],
  ["https://example.org/a", "neither the owner nor"],
  ["answer:abc123", undefined],
  ["absent:src/b", undefined],
  ["`[ -f a ] || grep -q 'x]' b` exit 1", undefined],
  ["`[ -f a ] || grep -q 'x]' b` exit 0", "it exited with 1"],
  ["src/a.js:3", "lines 1 to 2"],
  ["src/a.js:0", "lines 1 to 2"],
  ["src/b.js:1", "no such file"],
  ["constructor:1", "no such file"],
  ["src/a.js", "a source is"],
  ["", "a source is"],
  ["answer:ffffff", "no answer"],
  ["absent:src/", "it exists"],
  ["absent:../x", "outside"],
  ["absent:src/*.js", "not a pattern"],
])("the source %s", async (source, cause) => {
  const faults = await sourceFaults(
    { "risks.md": `Title\nA claim [src: ${source}].\n\`\`\`\n[src: quoted]\n\`\`\`` },
    ground,
  );
  expect(faults).toEqual(cause ? [expect.stringMatching(new RegExp(`^risks.md:2: .*${cause}`))] : []);
});

test("a handoff has its headings, and a source for each finding", async () => {
  const handoff =
    "## Findings\n- Wrapped over\n  two lines [src: src/a.js:1]\n- Bare\n\nA bare paragraph\n## Decisions\n- No source needed";
  expect(await sourceFaults({ "handoff.md": handoff }, ground)).toEqual([
    'handoff.md:1: it has no "## Unknowns"',
    "handoff.md:4: this finding has no source",
    "handoff.md:6: this finding has no source",
  ]);
});

test("a handoff is read as Markdown, however it was typed", async () => {
  const handoff =
    "Findings\n---\n-\u00a0One [src: src/a.js:1]\n-\u00a0Bare\n\n## Decisions: ##\n\n\t[src: gone.js:1]\n## **Unknowns**";
  expect(await sourceFaults({ "handoff.md": handoff }, ground)).toEqual([
    "handoff.md:4: this finding has no source",
    expect.stringMatching(/^handoff.md:8: .*no such file/),
  ]);
});

test("the repository is searched for twenty addresses at most", async () => {
  const cites = Array.from({ length: 21 }, (_, index) => `[src: https://example.org/${index}]`);
  expect(await sourceFaults({ "a.md": cites.join("\n") }, { ...ground, search: async (url) => [url] })).toEqual([
    expect.stringMatching(/^a.md:21: .*20 addresses at most/),
  ]);
});

test("each component lands on a real path", () => {
  const design = [
    "## Components",
    "- `src/a.js`: x",
    "- `src/`",
    "- `lib/` (new)",
    "- `lib/b.js` (new)",
    "- `src/b.js`",
    "- `no/c.js` (new)",
    "- The store",
    "- `src/a.js` (new)",
  ];
  expect(componentFaults(design.join("\n"), Object.keys(repo))).toEqual([
    "design.md:6: src/b.js does not exist, and is not marked (new)",
    "design.md:7: the folder no does not exist, and is not listed as (new)",
    "design.md:8: this component names no path in backticks",
    "design.md:9: src/a.js is marked (new), but exists",
  ]);
  expect(componentFaults("Prose.", [])).toHaveLength(1);
});

test("a plan's faults are named by file and line", () => {
  const faultsOf = (stories, more = {}) => readPlan({ ...planFiles(stories), ...more }).faults;
  expect(
    faultsOf([
      { id: "S1", depends_on: ["S2"] },
      { id: "S2", wave: 2, depends_on: ["S1"] },
    ]),
  ).toEqual(["stories/S1.md:4: depends_on makes a cycle: S1 → S2 → S1"]);
  expect(faultsOf([{ id: "S1" }, { id: "S2", depends_on: ["S1", "S9"] }])).toEqual([
    "stories/S2.md:4: S2 depends on S1, which must be in an earlier wave",
    "stories/S2.md:4: there is no stories/S9.md",
  ]);
  expect(faultsOf([{ id: "S1", stakes: "high" }])).toEqual([
    expect.stringMatching(/^stories\/S1.md:9: stakes must be security or/),
  ]);
  expect(
    faultsOf([{ id: "S1" }, { id: "S2" }], {
      "waves.yml": "waves:\n- [S1]\n- [S1, S3]",
      "budget.yml": "stories: {S1: 1}",
    }),
  ).toEqual([
    "waves.yml:3: S1 is listed twice",
    "waves.yml:3: there is no stories/S3.md",
    "waves.yml:1: S2 is in no wave",
    "budget.yml:1: S2 has no budget",
  ]);
});

test.each([
  ["waves.yml", "", "waves.yml:1: waves is missing"],
  ["waves.yml", "```yaml\nwaves: [[S1]]\n```", /^waves.yml:1: .*Markdown fence/],
  ["waves.yml", "waves:\n- S1, S2", "waves.yml:2: there is no stories/S1, S2.md"],
  [
    "stories/S1.md",
    "---\ntitle: A\nepic: E1\npaths: a.js, b.js\ndone: x\n---",
    "stories/S1.md:4: paths.0 holds a comma",
  ],
  [
    "stories/S1.md",
    "---\ntitle: A\nepic: E1\npaths: a\ndone: x\ndepends-on: []\n---",
    /^stories\/S1.md:6: .*mean "depends_on"/,
  ],
])("an owner's slip in %s is named by line", (name, text, fault) => {
  expect(readPlan({ ...planFiles([{ id: "S1" }]), [name]: text }).faults[0]).toMatch(fault);
});

test("a plan passes exactly when every dependency is in an earlier wave", () => {
  const sketch = fc.record({
    wave: fc.integer({ min: 1, max: 4 }),
    needs: fc.uniqueArray(fc.nat(3), { maxLength: 1 }),
  });
  fc.assert(
    fc.property(fc.array(sketch, { minLength: 4, maxLength: 4 }), (all) => {
      const { plan } = readPlan(
        planFiles(
          all.map(({ wave, needs }, at) => ({ id: `S${at}`, wave, depends_on: needs.map((other) => `S${other}`) })),
        ),
      );
      expect(plan !== undefined).toBe(all.every(({ wave, needs }) => needs.every((other) => all[other].wave < wave)));
    }),
    { seed: 7, numRuns: 80 },
  );
});

test("the branch model is a branch per epic, or one where epics are linked", () => {
  const modelOf = (depends_on) =>
    branchModel(readPlan(planFiles([{ id: "S1" }, { id: "S2", epic: "E2", wave: 2, depends_on }])).plan, "r")
      .description;
  expect(modelOf([])).toBe("one branch per epic: epic/r-E1, epic/r-E2");
  expect(modelOf(["S1"])).toBe("a single branch, epic/r, because S2 (E2) depends on S1 (E1)");
});

test("cards cover every story, and one with no query gives a sourced reason", () => {
  const { cards, faults } = readCards(
    {
      "cards/a.md": "# A\n**Covers:** S1\nCan break: x\nQuery: none — no log [src: absent:log]",
      "cards/b.md": "# B\nCovers: S2\nCan break: y\nQuery: none",
      "cards/c.md": "# C\nCovers: S2\nQuery: grep -c x log",
    },
    ["S1", "S2", "S3"],
  );
  expect([cards[0].query, cards[2].query]).toEqual(["unobservable — no log", "grep -c x log"]);
  expect(faults).toEqual([
    expect.stringMatching(/^cards\/b.md:4: with nothing/),
    expect.stringMatching(/^cards\/c.md:1: .*Can break/),
    "cards/: no card covers S3",
  ]);
});
