import fc from "fast-check";
import { expect, test } from "vitest";
import { defineFrom, findWorkflow, loadDefinitions, sizeOf } from "../../../routines/stages/definitions.ts";
import { draftAnswer } from "../../../routines/stages/draft.ts";
import { stageFile } from "../../../routines/stages/schema.ts";
import { reviewerOf } from "../../../routines/stages/voice.ts";
import { fileName } from "../../../src/index.ts";

test("the built-in scopes and stages", () => {
  const { workflows, stages } = defineFrom({});
  const letters = ({ order, skip, gates }) =>
    order.map((name) => (skip.includes(name) ? "-" : gates[name] === "auto" ? "A" : "H")).join("");
  expect(
    workflows.map((each) => `${each.name} ${letters(each)} ${each.budget} ${sizeOf(each).split(" ")[0]}`).sort(),
  ).toEqual([
    "bugfix HAHAH 10 spec",
    "docs A--H- 6 quick",
    "feature HAHAH 25 spec",
    "hotfix A--HH 5 quick",
    "integration HAHAH 30 spec",
    "migration AAAHH 60 spec",
    "performance HA-AH 20 standard",
    "prototype AA-H- 12 standard",
    "refactor HAHAH 20 spec",
    "retro ----- 3 standard",
    "security-patch AA-HH 10 standard",
    "spike AH--- 6 standard",
    "upgrade A-AAH 8 standard",
  ]);
  expect(stages.map(({ name, model, effort }) => `${name} ${model} ${effort}`).sort()).toEqual([
    "build middle high",
    "how large high",
    "plan middle medium",
    "watch small low",
    "what middle medium",
  ]);
});

test.each([
  ["stages/what/stage.yml", "model: large\neffort: huge", ":2: effort must be low or"],
  ["stages/what/stage.yml", "\n\nbugdet: 3", ':3: bugdet is not a known key. Did you mean "budget"?'],
  ["stages/what/stage.yml", "model: a\nmodel: b", ":2: "],
  ["stages/what/stage.yml", "- model", ":1: it must be a map"],
  [
    "stages/how/stage.yml",
    "inputs:\n  - what\n  - wat",
    ':3: inputs names "wat", which is not a stage. Did you mean "what"?',
  ],
  ["stages/plan/stage.yml", "\nchecks: [sources]", ":2: checks must include plan"],
  [
    "stages/build/stage.yml",
    "reviewer_by_stakes:\n  secrity: {model: large}",
    ':2: reviewer_by_stakes.secrity is not a known key. Did you mean "security"?',
  ],
  [
    "stages/what/stage.yml",
    "model: large.",
    `:1: model must be small, middle, large or a model's name. Did you mean "large"?`,
  ],
  [
    "stages/what/stage.yml",
    "model: medium",
    `:1: model must be small, middle, large or a model's name. Did you mean "middle"?`,
  ],
  ["stages/what/stage.yml", "model: ｌａｒｇｅ", ":1: model must be small"],
  ["stages/what/stage.yml", "outputs:\n- a.md\n- my notes.md", ":3: outputs.1 must be up to 100 letters"],
  ["stages/audit/stage.yml", "model: opus\neffort: low", ":1: outputs is missing"],
  ["stages/what/stage.md", "\n", ":1: the stage's template is missing or empty"],
  ["workflows/feature.yml", "gates:\n  what: human\n  hwo: auto", ':3: gates names "hwo"'],
  ["workflows/feature.yml", "order:\n- build\n- plan", ":3: order must have plan before build"],
  ["workflows/mine.yml", "description: Mine", ":1: budget is missing"],
  ["workflows/feature.yaml", "budget: 3", " is not the name of a definition"],
])("a bad %s is named by line and cause", (path, text, cause) => {
  expect(() => defineFrom({ [path]: text })).toThrow(`.sereno/${path}${cause}`);
});

const load = (path, bytes) =>
  loadDefinitions({ commit: "c", list: async () => [`.sereno/${path}`], read: async () => bytes });

test("a project's key replaces the built-in one, however the file was saved or its keywords typed", async () => {
  const file = Buffer.from("\ufeffbudget: '40'\r\ndepth: Deep\r\nreviewer: {model: Large, effort: MAX}\r\n", "utf16le");
  expect(findWorkflow(await load("workflows/feature.yml", file), "feature")).toEqual({
    ...findWorkflow(defineFrom({}), "feature"),
    budget: 40,
    depth: "deep",
    reviewer: { model: "large", effort: "max" },
  });
  const { stages } = await load("stages/what/stage.md", Buffer.from("\ufeffOne.\rTwo.\r\n"));
  expect(stages.find(({ name }) => name === "what").template).toBe("One.\nTwo.");
  await expect(load("stages/what/stage.md", Buffer.alloc(100_001, "a"))).rejects.toThrow("limit of 100 kB");
});

test("a stage can declare, and its agent can write, exactly the names that a run's files can have", () => {
  const parts = fc.array(fc.constantFrom("a", "B1", ".", "..", "/", "-", " ", "é", "\\", "x".repeat(60)), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(parts, (pieces) => {
      const path = `${pieces.join("")}.md`;
      const declared = stageFile.safeParse({ model: "small", effort: "low", outputs: path }).success;
      const written = draftAnswer.safeParse({ files: [{ path, text: "" }], questions: [] }).success;
      expect([declared, written]).toEqual(Array(2).fill(fileName.safeParse(path).success));
    }),
    { seed: 7, numRuns: 200 },
  );
  const files = ["a.md", "a.md/b.md"].map((path) => ({ path, text: "" }));
  expect(draftAnswer.safeParse({ files, questions: [] }).success).toBe(false);
});

test("the reviewer is the stage's model, then reviewer, then by stakes, and flags beat them all", () => {
  const pick = (yaml, stakes, flags = {}) => {
    const definitions = defineFrom({ "stages/build/stage.yml": yaml });
    const stage = definitions.stages.find(({ name }) => name === "build");
    const { model, effort } = reviewerOf({ stage, flags }, findWorkflow(definitions, "feature"), stakes);
    return `${model} ${effort}`;
  };
  const both = "reviewer: {model: small, effort: low}\nreviewer_by_stakes: {money: {model: large}}";
  expect(pick("", "money")).toBe("middle high");
  expect(pick(both, undefined)).toBe("small low");
  expect(pick(both, "data")).toBe("small low");
  expect(pick(both, "money")).toBe("large low");
  expect(pick(both, "money", { model: "middle", effort: "max" })).toBe("middle max");
});
