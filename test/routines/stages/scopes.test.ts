import { expect, test } from "vitest";
import { stagesWorld, usualRules } from "./script.ts";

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

/** One scope gets the example's own packages and checks, in the sandbox. The others need no install. */
function wholeExample() {
  const write = {
    "src/priority.js": 'export const priorityOf = (note) => note.priority ?? "normal";\n',
    "test/priority.test.js": `import assert from "node:assert";
      import { priorityOf } from "../src/priority.js";
      assert.equal(priorityOf({}), "normal");\n`,
  };
  const story = { id: "S1", paths: Object.keys(write), done: ["node --test test/priority.test.js"] };
  return stagesWorld([{ part: "worker", write }, ...usualRules([story])], { real: true, repo: { sandbox: "on" } });
}

test.each(Object.entries(GATES))("the %s scope runs to its end, with gates %s", async (scope, gates) => {
  const w = await (scope === "feature" ? wholeExample() : stagesWorld(usualRules()));
  await w.agree(await w.start("priority", scope));

  const { status, stages, proposals, checks } = await w.work("status");
  expect(status).toBe("done");
  const signer = (stage) =>
    proposals.find(({ name, effect }) => name.startsWith(`${stage}/`) && effect.kind === "sign")?.decision.via;
  expect(stages.map(({ name }) => ({ cli: "H", policy: "A" })[signer(name)] ?? "-").join("")).toBe(gates);
  expect(stages.map(({ status }) => status)).toEqual([...gates].map((gate) => (gate === "-" ? "skipped" : "done")));
  expect(await w.branches()).toHaveLength(gates[3] === "-" ? 0 : 1);

  if (scope === "feature") expect(checks).toContainEqual(expect.objectContaining({ command: "npm test", exitCode: 0 }));
  if (scope === "spike") expect(proposals[1].effect.files).toHaveProperty(["decision-memo.md"]);
  if (scope === "retro") expect(w.steps()).toEqual(["retro/retro"]);
  if (scope === "hotfix") {
    const { stdout } = await w.sereno("work", "status");
    expect(stdout).toContain("plan: implicit (scope skips Plan)");
    expect(stdout).toContain("unobservable — it records nothing");
    expect(proposals[1].effect.files).toHaveProperty(["stories/S1.md"]);
  }
});
