import { expect, test } from "vitest";
import { scriptAgent } from "../../support/agent.ts";
import { world } from "../../support/index.ts";

test("smoke", async () => {
  const agent = scriptAgent([
    {
      part: "explorer",
      answer: {
        workers: [
          { name: "code", owns: ["a.txt"], task: "x" },
          { name: "tests", owns: ["test"], task: "y" },
        ],
      },
    },
    { step: "work-code", write: { "a.txt": "bad" } },
    { step: "work-tests", write: { "test/a.sh": "grep good a.txt" } },
    {
      step: "fix",
      write: { "a.txt": "good" },
      answer: { claims: [{ criterion: 1, files: ["a.txt"], check: "sh test/a.sh" }] },
    },
  ]);
  const w = await world({ config: { agent: agent.config }, repo: { checks: ["sh test/a.sh"] } });
  console.log((await w.sereno("run", "task", "app", "--set", "goal=Add a")).all);
  expect(agent.calls().length).toBe(5);
});
