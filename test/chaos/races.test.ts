import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { APPROVER, DAY, until } from "../support/world.ts";
import { quick, withNight, YEARLY } from "./rig/night.ts";
import { dice, figure, LONG, SEED, WHOLE } from "./rig/scale.ts";

test("20 ticks at once make one run, and 20 more apply its approval once", LONG, () =>
  withNight({}, async (n) => {
    async function crowd() {
      const ticks = await Promise.all(Array.from({ length: 20 }, () => n.sereno("tick")));
      expect(ticks.filter(({ exitCode }) => exitCode !== 0).map(({ all }) => all)).toEqual([]);
    }
    await crowd();
    expect(n.runs()).toMatchObject([{ spent: { attempts: 1 }, work: { checks: [{ exitCode: 0 }] } }]);
    expect(n.isAsking()).toBe(true);
    n.approve();
    await (WHOLE ? crowd() : n.sereno("tick"));
    await n.expectOneOfEach();
    expect(n.github.requestsTo("POST /repos/*/*/pulls")).toHaveLength(1);
  }),
);

test("approve, reject and expiry racing from Slack and the CLI give one decision", LONG, async () => {
  const roll = dice(SEED);
  const winners: Record<string, number> = {};
  for (let race = 0; race < (WHOLE ? 12 : 1); race++) {
    await withNight({ repo: quick({ schedule: YEARLY }) }, async (n) => {
      await n.ask();
      const [{ id }] = n.runs();
      const shown = structuredClone(n.slack.messages[0]);
      const { child } = await n.serve();
      const verdicts = ["approve", "reject"];
      const commands = verdicts.map((verdict) => n.sereno(verdict, id));
      // The rest set off when a command is about to record its decision, however long it took to start.
      await until(() => n.slack.requestsTo("conversations.replies").length > 1);
      const soon = (act: () => unknown) => sleep(roll(30)).then(act);
      await Promise.all([
        soon(() => n.slack.click(shown, "Approve", APPROVER)),
        soon(() => n.slack.click(shown, "Reject", APPROVER)),
        soon(() => n.slack.reply(n.slack.messages[0], APPROVER, verdicts[roll(2)])),
        soon(() => n.travel(DAY)),
      ]);
      const accepted = (await Promise.all(commands)).flatMap(({ exitCode }, at) =>
        exitCode === 0 ? [verdicts[at]] : [],
      );
      await until(n.isOver);
      child.kill();
      await child;

      const [{ status, decision, deadline }] = n.runs()[0].proposals;
      expect(accepted).toEqual(decision?.via === "cli" ? [decision.verdict] : []);
      expect(status).toBe(decision ? { approve: "applied", reject: "rejected" }[String(decision.verdict)] : "expired");
      expect((decision?.at ?? "") < deadline).toBe(true);
      expect(n.slack.messages.map(n.slack.buttonsOf)).toEqual([[]]);
      await (status === "applied" ? n.expectOneOfEach() : n.expectNothingLeft());
      const winner = decision ? `${decision.verdict} by ${decision.via}` : "expiry";
      winners[winner] = (winners[winner] ?? 0) + 1;
    });
  }
  figure(`races won: ${JSON.stringify(winners)}`);
});
