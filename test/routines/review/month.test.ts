import { expect, test } from "vitest";
import { DAY } from "../../support/index.ts";
import { site } from "./site.ts";
import { flaw, published } from "./world.ts";

test("a month of nights repeats no question, and is silent when nothing is new", { timeout: 600_000 }, async () => {
  const names = ["a", "b", "c", "d"];
  const catalogue = Object.fromEntries(names.map((name) => [name, published("1.0.0")]));
  const dependencies = Object.fromEntries(names.map((name) => [name, "^1.0.0"]));
  const settings = { manager: "bun", bad: [["c@1.1.0"]], github: true, slack: true, review: { merge: "ask" } };
  const world = await site({ dependencies }, catalogue, settings);
  const { remote, registry, slack } = world;
  const release = (name, version, advisories = undefined) => {
    catalogue[name] = { versions: { ...catalogue[name].versions, [version]: {} }, advisories };
    registry.setPackage(name, catalogue[name]);
  };
  const conflict = async () => {
    const manifest = await remote.git("show", "main:package.json");
    await remote.commit("main", { "package.json": manifest.replace('"a": "^1.0.0"', '"a": "1.0.0"') });
  };
  const ci = async (state) => remote.setCheck((await remote.branches())[remote.pulls.at(-1).head], "ci", state);

  /** What happens before a night, and how the owner answers it. */
  const days = {
    1: [() => [release("a", "1.1.0"), release("b", "1.1.0")], "reject"],
    3: [() => release("c", "1.1.0")],
    5: [() => release("a", "1.2.0")],
    6: [undefined, "approve"],
    7: [() => [ci("in_progress"), release("b", "1.2.0")]],
    11: [conflict, "approve"],
    12: [() => ci("in_progress")],
    13: [() => ci("success"), "approve"],
    14: [undefined, "approve"],
    15: [() => ci("in_progress")],
    16: [() => release("d", "1.0.0", [flaw("<1.0.1")])],
    19: [() => remote.close(2)],
    22: [() => release("d", "1.0.1", [flaw("<1.0.1")]), "reject"],
    26: [() => release("c", "1.1.1"), "approve"],
    28: [() => remote.merge(3)],
  };

  const heard = [];
  for (let day = 1; day <= 30; day++) {
    const [event, answer] = days[day] ?? [];
    await Promise.all([await event?.()].flat());
    world.travel(DAY);
    world.github.clockOffset += DAY;
    const before = slack.messages.length;
    const run = await world.json("run", "review", "app");
    // This pull request is green at once, so the run that opens it asks to merge it.
    if (day === 26) remote.setCheck(run.proposals[0].effect.commit, "ci", "success");
    if (answer) expect(await world.sereno(answer, run.id)).toMatchObject({ exitCode: 0 });
    for (const message of slack.messages.slice(before))
      heard.push(`${day}: ${/app: (.*)/.exec(slack.textOf(message))[1]}`);
  }

  expect(heard).toEqual([
    "1: Update 2 dependencies",
    "3: Nothing to propose: c 1.1.0 failed",
    // Unanswered, it is renewed on day 6 in the same message.
    "5: Update a 1.0.0 → 1.2.0",
    "9: Pull request #1 is still open",
    "11: Refresh #1, which conflicts: update a 1.0.0 → 1.2.0",
    "13: Merge #1: update a 1.0.0 → 1.2.0",
    "14: Update b 1.0.0 → 1.2.0",
    "16: Pull request #2 is still open; 1 advisory not fixed",
    "17: Pull request #2 is still open; 1 advisory not fixed",
    "22: Update d 1.0.0 → 1.0.1, fixing 1 advisory",
    "26: Update c 1.0.0 → 1.1.1",
    "26: Merge #3: update c 1.0.0 → 1.1.1",
  ]);
  expect(remote.pulls.map(({ merged }) => merged)).toEqual([true, false, true]);
});
