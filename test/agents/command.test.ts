import { expect, test } from "vitest";
import { scriptAgent } from "../support/agent.ts";
import { until, world } from "../support/index.ts";
import { ONE_CALL } from "./real.ts";

test("what a killed command had spent counts against the limit", async () => {
  const agent = scriptAgent([{ run: 'echo 1.5 > "$SERENO_COST_FILE"', hold: "never" }]);
  const w = await world({ config: { agent: agent.config }, repo: { routines: { once: { limits: { money: 1 } } } } });
  w.routine("once", ONE_CALL);
  const child = w.sereno("run", "once", "app");
  await until(() => agent.isHolding("never"));
  child.kill("SIGKILL");
  await until(async () => (await w.json("show")).status === "interrupted");
  agent.release("never");
  await w.sereno("tick");

  expect((await w.json("show")).error.message).toContain("used $1.50 of its $1.00");
  expect(agent.calls()).toHaveLength(1);
});
