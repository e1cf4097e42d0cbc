import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { driverOf } from "../../src/agents/drivers.ts";
import { ownedBy, sharedPaths } from "../../src/agents/ownership.ts";
import { choose, judge } from "../../src/agents/router.ts";
import { agentSettings } from "../../src/config/agent.ts";
import { startJev } from "../stand-ins/model-router.ts";
import { scriptAgent } from "../support/agent.ts";
import { world } from "../support/index.ts";

const models = { small: "s", middle: "m", large: "l" };
const wish = { model: "middle", effort: "medium", routed: true } as const;

test.each([
  ["mechanical", 0, 0.9, 0, "s low"],
  ["mechanical", 0, 0.5, 0, "m medium"],
  ["mechanical", 0, undefined, 0, "m medium"],
  ["hard", 2.6, 0.3, 0, "l xhigh"],
  ["hard", 3, 0.2, 0, "m medium"],
  ["mechanical", 0, 1, 0.71, "l high"],
] as const)("%s work, reasoning %s, confidence %s and risk %s give %s", (choice, score, confidence, noul, expected) => {
  const judgement = { kind: { choice, confidence }, reasoning: { score, confidence }, risky: { noul } };
  const { model, effort } = choose(models, wish, judgement);
  expect(`${model} ${effort}`).toBe(expected);
  expect(choose(models, { ...wish, routed: false }, judgement)).toMatchObject({ model: "m", risky: noul > 0.7 });
});

test.each([
  ["hang", "100ms", "Jev took over 100ms"],
  ["html", "60s", "Jev gave no usable answer"],
  [{ status: 500 }, "60s", "Jev answered 500"],
] as const)("the default model stays when Jev does %j", async (fault, timeout, reason) => {
  const jev = await startJev();
  onTestFinished(jev.close);
  jev.faults.add({ on: "*", fault });
  const settings = agentSettings.parse({ router: { ...jev.config, timeout } });
  const judgement = await judge({ settings, secrets: { TYPESAFE_API_KEY: jev.key }, home: "/" }, "Rename it.");
  expect(choose(models, wish, judgement)).toEqual({
    model: "m",
    effort: "medium",
    risky: false,
    unjudged: true,
    reason: `the default: ${reason}`,
  });
});

test("a missing program is named, with its remedy", async () => {
  const settings = agentSettings.parse({ use: "codex", path: "/nowhere/codex" });
  await expect(driverOf({ settings, secrets: {}, home: "/" })).rejects.toMatchObject({
    code: "agent-missing",
    remedy: expect.stringContaining("npm install -g @openai/codex"),
  });
});

test("paths that are called disjoint never own one file", () => {
  const joined = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((all) => all.join("/"));
  const pattern = joined("a", "b", "x.js", "x.test.js", "*", "**", "*.js", "*.test.js", "*.md", "{a,b}");
  const files = fc.sample(joined("a", "b", "x.js", "x.test.js", "x.md"), { seed: 5, numRuns: 300 });
  fc.assert(
    fc.property(pattern, pattern, (ours, theirs) => {
      if (sharedPaths([ours], [theirs])) return;
      expect(
        files
          .filter(ownedBy([ours]))
          .filter(ownedBy([theirs]))
          .filter((file) => !/\..*\//.test(file)),
      ).toEqual([]);
    }),
    { seed: 5, numRuns: 500 },
  );
  expect(sharedPaths(["src/**/*.js", "lib"], ["src/**/*.md", "library", "src/a.css"])).toBeUndefined();
  expect(["app/[id]/page.tsx", "./docs/", "*.md"].map((path) => ownedBy([path])("app/[id]/page.tsx"))).toEqual([
    true,
    false,
    false,
  ]);
});

test("calls that work at once in one scope may not share a path", async () => {
  const w = await world({ config: { agent: scriptAgent().config } });
  w.routine(
    "pair",
    `import { z } from "sereno";
    const call = (run, name, owns) => run.agent(name, { role: { owns }, prompt: "Work.", answer: z.object({}) });
    const execute = (run) => Promise.all([call(run, "one", ["src"]), call(run, "two", ["src/a.js"])]);
    export default { name: "pair", version: 1, execute };`,
  );
  expect((await w.json("run", "pair", "app")).error.message).toContain("src and src/a.js overlap");
});
