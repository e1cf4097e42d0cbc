import { expect, test } from "vitest";
import { site } from "./site.ts";
import { DAY, flaw, moves, published } from "./world.ts";

test("a month of nights repeats no question, and is silent when nothing is new", { timeout: 600_000 }, async () => {
  const names = ["a", "b", "c", "d"];
  const catalogue = Object.fromEntries(names.map((name) => [name, published("1.0.0")]));
  const dependencies = Object.fromEntries(names.map((name) => [name, "^1.0.0"]));
  const world = await site({ dependencies }, catalogue, {
    bad: [["c@1.1.0"]],
    onGitHub: true,
    review: { merge: "ask" },
  });
  const { remote, registry } = world;
  const release = (name, version, advisories = undefined) => {
    catalogue[name] = { versions: { ...catalogue[name].versions, [version]: {} }, advisories };
    registry.setPackage(name, catalogue[name]);
  };
  const conflict = async () => {
    const manifest = await remote.git("show", "main:package.json");
    await remote.commit("main", { "package.json": manifest.replace('"a": "^1.0.0"', '"a": "1.0.0"') });
  };

  const branches = [];
  /** What happens before a night, and how the owner answers it. */
  const days = {
    1: [() => [release("a", "1.1.0"), release("b", "1.1.0")], "reject"],
    3: [() => release("c", "1.1.0")],
    5: [() => release("a", "1.2.0")],
    6: [undefined, "approve"],
    7: [() => release("b", "1.2.0")],
    11: [conflict, "approve"],
    13: [async () => remote.setCheck((await remote.branches())[branches[0]], "ci", "success"), "approve"],
    14: [undefined, "approve"],
    16: [() => release("d", "1.0.0", [flaw("<1.0.1")])],
    19: [() => remote.close(2)],
    22: [() => release("d", "1.0.1", [flaw("<1.0.1")]), "reject"],
    26: [() => release("c", "1.1.1"), "approve"],
    27: [() => remote.merge(3)],
  };

  const heard = {};
  const commits = {};
  for (let day = 1; day <= 30; day++) {
    const [event, answer] = days[day] ?? [];
    await event?.();
    // The clock stands still, so the pull requests are moved into the past instead.
    for (const pull of remote.pulls) pull.createdAt = new Date(Date.parse(pull.createdAt) - DAY).toISOString();
    const run = await world.night();
    const effect = run.proposals.at(-1)?.effect;
    commits[day] = effect?.commit;
    if (effect) heard[day] = `${effect.kind} ${moves(run.report.data).join(" ")}`.trim();
    else if (run.report.notify) heard[day] = run.report.summary;
    if (answer) await world.decide(answer, run);
    if (answer !== "approve" || effect.kind === "merge") continue;
    branches.push(effect.branch);
    remote.setCheck(effect.commit, "ci", "in_progress");
  }

  expect(heard).toEqual({
    1: "open-pr a@1.1.0 b@1.1.0",
    3: "Nothing to propose: c 1.1.0 failed",
    5: "open-pr a@1.2.0",
    6: "open-pr a@1.2.0",
    9: "Pull request #1 is still open",
    11: "push a@1.2.0",
    13: "merge",
    14: "open-pr b@1.2.0",
    16: "Pull request #2 is still open; 1 advisory not fixed",
    17: "Pull request #2 is still open; 1 advisory not fixed",
    22: "open-pr d@1.0.1",
    26: "open-pr c@1.1.1",
  });
  // The unanswered question of day 5 is renewed, not asked anew.
  expect(commits[6]).toBe(commits[5]);
});
