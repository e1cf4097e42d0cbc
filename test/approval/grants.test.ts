import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { protectedAmong } from "../../src/approval/grants/protected.ts";
import { startJev } from "../stand-ins/model-router.ts";
import { scriptAgent } from "../support/agent.ts";
import { DAY, HOUR, until, world } from "../support/index.ts";
import { startPage, visit } from "../web/site.ts";

/** Not the queue: grants are for any routine, and hold whatever it does. */
const SHIP = `import { defineRoutine, mergePullRequest, openPullRequest, z } from "sereno";
export default defineRoutine({
  name: "ship", version: 1, key: ({ file }) => file,
  options: z.object({ file: z.string(), flag: z.string().optional(), text: z.string().default("text"), on: z.string().optional() }),
  async execute(run, { file, flag, text, on }) {
    const from = on && (await run.fetch("theirs", on));
    const change = await run.change("edit", "Edit", (tree) => tree.write(file, text), { from });
    const { result } = await run.propose("pr", { effect: openPullRequest(change), risk: "None", through: true });
    const effect = mergePullRequest({ pull: result.number, branch: result.branch, commit: change.commit, flag });
    await run.propose("merge", { effect, risk: "None" });
  },
});`;

async function shipping(repo = {}) {
  const w = await world({
    github: true,
    slack: true,
    repo: { routines: { command: { schedule: "manual" } }, ...repo },
  });
  w.routine("ship", SHIP);
  return {
    ...w,
    grant: (effects, max = "20", routine = "ship") =>
      w.json("grant", routine, "app", "--effects", effects, "--for", "1d", "--max", max),
    ship: (file, ...more) =>
      w.json("run", "ship", "app", ...[`file=${file}`, ...more].flatMap((setting) => ["--set", setting])),
  };
}

const statuses = ({ proposals }) => proposals.map(({ status }) => status);

test("a grant is bounded by routine, effects, count, time and protected paths, and each use is told", async () => {
  const w = await shipping({ protect: ["deploy"] });
  const bad = await w.sereno("grant", "ship", "app", "--effects", "open-pr,sign", "--for", "7");
  expect([bad.exitCode, bad.stderr]).toEqual([2, expect.stringMatching(/--effects.*--for.*--max/s)]);
  await w.grant("open-pr,merge", "20", "command");
  const { id } = await w.grant("open-pr", "1");

  const guarded = await w.ship("deploy/run.sh");
  expect(guarded.proposals).toMatchObject([
    { status: "pending", ungranted: "It changes protected paths: deploy/run.sh." },
  ]);
  expect(w.slack.textOf(w.slack.messages[0])).toContain("protected paths");
  symlinkSync("docs/rules.md", join(w.repo, "CLAUDE.md"));
  await w.commit({
    "docs/rules.md": "Be kind, as @style.md says. Mail owner@a.txt of @../docs, and never of `@../a.txt`.",
    "docs/style.md": "\uFEFF@../more/house\\ style.txt#tone\r\n",
  });
  await w.git("push", w.remote.gitDir, "main");
  // Only the link makes docs/rules.md a rule, and so its imports.
  expect((await w.ship("more/house style.txt")).proposals[0].ungranted).toContain("paths: more/house style.txt.");
  const covered = await w.ship("a.txt");
  expect(statuses(covered)).toEqual(["applied", "pending"]);
  expect(covered.proposals[0].decision).toMatchObject({ by: "owner", via: "grant", grant: id });
  expect(w.slack.textOf(w.slack.messages[2])).toContain(`Approved by owner through a grant (${id})`);
  expect(statuses(await w.ship("b.txt"))).toEqual(["pending"]);

  await w.grant("open-pr,merge");
  w.travel(DAY);
  expect(statuses(await w.ship("c.txt"))).toEqual(["pending"]);
  expect(w.remote.pulls).toMatchObject([{ merged: false }]);
});

test("no grant covers an agent's work that the router could not judge", async () => {
  const jev = await startJev();
  onTestFinished(jev.close);
  jev.faults.add({ on: "*", fault: { status: 500 } });
  const agent = scriptAgent([{ write: { "a.txt": "text" } }]);
  const w = await world({ repo: { checks: ["true"] }, config: { agent: { ...agent.config, router: jev.config } } });
  w.env.TYPESAFE_API_KEY = jev.key;
  await w.sereno("grant", "task", "app", "--effects", "create-branch", "--for", "1d", "--max", "1");
  expect((await w.json("run", "task", "app", "--goal", "Write it")).proposals).toMatchObject([
    { status: "pending", ungranted: expect.stringContaining("router did not answer") },
  ]);
});

test("revoke stops an approval that is not yet applied, and a person is asked instead", async () => {
  const w = await shipping();
  const { id } = await w.grant("open-pr,merge");
  // That passes, so the approval stands.
  const body = { message: "Base branch was modified. Review and try the merge again." };
  const mend = w.github.faults.add({ on: "PUT /repos/*/*/pulls/*/merge", fault: { status: 405, body } });
  const run = await w.ship("a.txt");
  expect(statuses(run)).toEqual(["applied", "approved"]);
  mend();

  expect(await w.json("revoke", id)).toMatchObject([{ standing: "revoked", revoked: { by: "owner" } }]);
  w.travel(HOUR);
  await w.sereno("tick");

  expect([statuses(await w.json("show")), w.remote.pulls[0].merged]).toEqual([["applied", "pending"], false]);
  expect(w.slack.buttonsOf(w.slack.messages[1])).toEqual(["Approve", "Reject"]);
  expect((await w.sereno("approve", run.id, "--through-merge")).exitCode).toBe(1);
  w.remote.setRules({ methods: ["rebase"] });
  const barred = await w.json("approve", run.id);
  expect([statuses(barred), barred.error.remedy]).toEqual([
    ["applied", "failed"],
    expect.stringContaining("Allow that"),
  ]);
  w.remote.setRules({});
  await w.sereno("resume", run.id);
  expect(w.remote.pulls[0].merged).toBe(true);
});

test("a grant from the local page stays revoked when its repository is renamed and the run resumed", async () => {
  const w = await shipping();
  const { id, proposals } = await w.ship("a.txt");
  const { get, post } = await visit((await startPage(w)).link);
  expect((await get(`runs/${id}`)).text).toMatch(/name="through" value="true"><button[^>]*>Approve through to merge/);
  const mend = w.github.faults.add({ on: "POST /repos/*/*/pulls", fault: { status: 401 } });
  await post(`runs/${id}`, { name: "pr", digest: proposals[0].digest, verdict: "approve", through: "true" });
  await until(async () => (await get(`runs/${id}`)).text.includes("badge failed"));
  expect(await w.json("revoke")).toMatchObject([{ only: { run: id }, effects: ["push", "merge"] }]);
  mend();

  w.configure({ config: { repos: { shop: { source: w.repo, routines: { command: { schedule: "manual" } } } } } });
  const run = await w.json("resume", id);

  expect([run.repo, statuses(run)]).toEqual(["shop", ["applied", "pending"]]);
  expect(await w.json("grant")).toMatchObject([{ standing: "revoked" }]);
});

const FILE = `import { createIssues, defineRoutine } from "sereno";
export default defineRoutine({
  name: "file", version: 1,
  execute: (run) => run.propose("issues", { effect: createIssues(["a", "b"].map((title) => ({ title, body: "" }))), risk: [] }),
});`;

test("a grant that ends between two issues opens no more, and a person's approval opens only the rest", async () => {
  const w = await shipping();
  w.routine("file", FILE);
  await w.grant("create-issues", "1", "file");
  w.github.after(({ route }) => /^POST .*\/issues$/.test(route) && w.remote.issues.length === 1 && w.sereno("revoke"));
  const titles = () => w.remote.issues.map(({ title }) => title);

  const run = await w.json("run", "file", "app");
  expect([statuses(run), titles()]).toEqual([["pending"], ["a"]]);
  await w.sereno("approve", run.id);
  expect(titles()).toEqual(["a", "b"]);
});

test("no grant covers the merge of someone else's commit, even under one of the run's own, nor one past a hidden check", async () => {
  const w = await shipping();
  await w.grant("open-pr,merge");
  await w.remote.commit("topic", { "theirs.txt": "Unread." });

  const { proposals } = await w.ship("a.txt", "on=topic");

  expect(proposals[1]).toMatchObject({ status: "pending", ungranted: expect.stringContaining("did not make") });

  w.github.faults.add({ on: /check-runs$/, fault: { status: 403 } });
  w.github.after(() => w.remote.pulls[1] && w.remote.setCheck(w.remote.pulls[1].headSha, "hidden", "failure"));
  expect((await w.ship("c.txt")).proposals[1]).toMatchObject({
    status: "stale",
    reason: "The token may not see the checks, and GitHub calls PR #2 unstable.",
  });
});

test("with featureFlags, a merge is covered only if the change names its flag and the flag check passes", async () => {
  const w = await shipping({ featureFlags: { check: 'test "$FEATURE_FLAG" = dark-mode' } });
  await w.grant("open-pr,merge");
  const merge = async (...settings) => (await w.ship(...settings)).proposals[1];

  expect((await merge("a.txt", "flag=dark-mode")).ungranted).toBe("The change names no feature flag.");
  expect((await merge("b.txt", "flag=other", "text=if (other)")).ungranted).toBe(
    "The flag check did not pass for other.",
  );
  expect((await merge("c.txt", "flag=dark-mode", "text=if (dark-mode)")).status).toBe("applied");
  expect(w.remote.pulls.map(({ merged }) => merged)).toEqual([false, false, true]);
});

test("CI config, hooks and agents' rules are protected at any depth and in any case", () => {
  const guarded = [
    ".github/workflows/ci.yml",
    ".GitHub/actions/a/action.yml",
    ".husky/pre-push",
    "lefthook.yml",
    "CLAUDE.md",
    "pkg/agents.md",
    "CLAUDE.local.md",
    ".claude",
    "a/.claude/skills/x/SKILL.md",
    ".mcp.json",
    ".sereno/workflows/feature.yml",
    ".gitlab-ci.yml",
  ];
  expect(protectedAmong([...guarded, "src/hooks/use.ts", "docs/github.md", "package.json"])).toEqual(guarded);
});

test("what a protected link leads to is protected, through any chain of links", () => {
  const links = Object.entries({
    "app/AGENTS.md": "../docs/rules.md",
    docs: "site/docs/",
    "site/docs/rules.md": "[v2].md",
    ".claude/skills": "../skills",
    "skills/loop": "../.claude/skills/loop",
    latest: "src",
  }).map(([path, target]) => ({ path, target }));
  const guarded = ["docs", "site/docs/rules.md", "site/docs/[v2].md", "Skills/a/SKILL.md"];
  const free = ["site/docs/other.md", "skills.md", "src/a.ts", "latest"];
  expect(protectedAmong([...guarded, ...free], [], links)).toEqual(guarded);
});
