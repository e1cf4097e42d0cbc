import { expect, test } from "vitest";
import { scriptAgent } from "../../support/agent.ts";
import { DAY, world } from "../../support/index.ts";

const catalogue = {
  calm: { versions: { "1.0.0": {}, "1.0.1": {} } },
  moved: { versions: { "1.0.0": {}, "1.1.0": {} } },
};

async function night(rule, github = false) {
  const agent = scriptAgent([{ part: "worker", ...rule }]);
  const w = await world({
    catalogue,
    github,
    dependencies: { calm: "1.0.0", moved: "1.0.0" },
    files: { "written-for.txt": "1.0.0" },
    repo: {
      checks: ['grep -F "$(cat written-for.txt)" node_modules/moved/package.json'],
      routines: { review: { repair: true, osv: "off" } },
    },
    config: { agent: agent.config },
  });
  const run = await w.json("run", "review", "app");
  return {
    w,
    agent,
    run,
    names: run.report.data.updates.map(({ name }) => name),
    shown: (await w.sereno("show")).stdout,
  };
}

test("an agent adapts the code to a breaking update, in a commit that is shown apart", async () => {
  const { w, agent, run: first, names, shown } = await night({ write: { "written-for.txt": "1.1.0" } });
  expect(names.sort()).toEqual(["calm", "moved"]);
  expect(shown).toMatch(/Repaired by an agent.*It changes written-for\.txt.*The agent's part.*\+1\.1\.0/s);

  // Unanswered, it is offered again with no second call.
  const paid = agent.calls().length;
  w.travel(DAY);
  await w.sereno("tick");
  const run = await w.json("show");
  expect([run.id === first.id, agent.calls().length]).toEqual([false, paid]);
  expect(run.proposals[0].effect.commit).toBe(first.proposals[0].effect.commit);
  expect((await w.sereno("show")).stdout).toMatch(/Repaired by an agent.*An agent wrote this change/s);

  await w.sereno("grant", "review", "app", "--effects", "create-branch", "--for", "1d", "--max", "1");
  await w.sereno("tick");
  const approved = await w.json("approve", run.id);
  expect(approved.proposals).toMatchObject([{ ungranted: expect.stringContaining("agent"), decision: { via: "cli" } }]);
  const { branch, commit } = run.proposals[0].effect;
  expect(run.checks).toContainEqual(expect.objectContaining({ commit, exitCode: 0 }));
  const files = await w.git("log", "--format=%%", "--name-only", `main..${branch}`);
  expect(files.split(/\n+/)).toEqual(["%", "written-for.txt", "%", "package-lock.json", "package.json"]);
});

test("a repair that touches package.json is dropped, and the other updates go ahead", async () => {
  const { names, shown } = await night({ write: { "written-for.txt": "1.1.0" }, run: "echo >> package.json" });
  expect(names).toEqual(["calm"]);
  expect(shown).toContain("Not repaired: the agent changed package.json");
});

test("resuming an approved effect does not start a failed repair again", async () => {
  const { w, agent, run, shown } = await night({ exit: 1 }, true);
  expect(shown).toContain("Not repaired");
  const mend = w.github.faults.add({ on: "POST /repos/*/*/pulls", fault: { status: 401 } });
  await w.sereno("approve", run.id);
  expect((await w.json("show")).status).toBe("failed");
  mend();
  expect((await w.json("resume", run.id)).status).toBe("done");
  expect(agent.calls()).toHaveLength(1);
});
