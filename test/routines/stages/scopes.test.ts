import { expect, test } from "vitest";
import { stagesBed, stagesWorld, usualRules } from "./script.ts";

const GATES = {
  feature: "HAHAH",
  bugfix: "HAHAH",
  integration: "HAHAH",
  refactor: "HAHAH",
  migration: "AAAHH",
  performance: "HA-AH",
  "security-patch": "AA-HH",
  upgrade: "A-AAH",
  hotfix: "A--HH",
  prototype: "AA-H-",
  docs: "A--H-",
  spike: "AH---",
  retro: "-----",
};

const write = {
  "src/priority.js": 'export const priorityOf = (note) => note.priority ?? "normal";\n',
  "test/priority.test.js": `import assert from "node:assert";
    import { priorityOf } from "../src/priority.js";
    assert.equal(priorityOf({}), "normal");\n`,
};
const story = { paths: Object.keys(write), done: ["npm test"] };
const RULES = [
  { part: "worker", write },
  { step: /^build\/story$/, answer: { title: "Add it", story: "Add it.", ...story } },
  ...usualRules([{ id: "S1", ...story }]),
];

function expectEnd(scope, { status, report, proposals, checks }) {
  const gates = GATES[scope];
  expect(status, scope).toBe("done");
  const signer = (stage) =>
    proposals.find(({ name, effect }) => name.startsWith(`${stage}/`) && effect.kind === "sign")?.decision.via;
  const stages = ["what", "how", "plan", "build", "watch"];
  expect(stages.map((name) => ({ cli: "H", policy: "A" })[signer(name)] ?? "-").join(""), scope).toBe(gates);
  if (scope !== "retro")
    expect(report.data.stages.map(({ status }) => status)).toEqual(
      [...gates].map((gate) => (gate === "-" ? "skipped" : "done")),
    );

  const made = proposals.filter(({ effect, status }) => effect.kind === "create-branch" && status === "applied");
  expect(made, scope).toHaveLength(gates[3] === "-" ? 0 : 1);
  const passed = checks.filter(({ commit, exitCode }) => commit === made[0]?.effect.commit && exitCode === 0);
  expect(
    passed.map(({ command }) => command),
    scope,
  ).toEqual(gates[3] === "-" || scope === "prototype" ? [] : ["npm run lint", "npm test"]);
}

test("a feature runs to its end on the example, from the command line and in the sandbox", async () => {
  const w = await stagesWorld(RULES, { real: true, repo: { sandbox: "on" } });
  expectEnd("feature", await w.agree(await w.start("priority", "feature")));
  expect(await w.branches()).toHaveLength(1);
});

// They share one repository, and so its clone and its downloads.
test("every other scope runs to its end on the example", { timeout: 1_200_000 }, async () => {
  const bed = await stagesBed(RULES, { real: true });
  for (const scope of Object.keys(GATES).slice(1)) {
    const run = await bed.agree(await bed.start(scope));
    expectEnd(scope, run);
    if (scope === "spike") expect(run.proposals[1].effect.files).toHaveProperty(["decision-memo.md"]);
    if (scope === "retro") expect(run.agents.map(({ step }) => step)).toEqual(["retro/retro"]);
    if (scope === "hotfix") expect(run.proposals[1].effect.files).toHaveProperty(["stories/S1.md"]);
  }
});
