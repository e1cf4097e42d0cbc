import { execa } from "execa";
import { expect, test } from "vitest";
import { APPROVER, until, world } from "../support/index.ts";

const catalogue = {
  left: {
    versions: { "1.0.0": {}, "1.0.1": {} },
    advisories: [{ id: 1, vulnerable_versions: "<1.0.1", severity: "high" }],
  },
  right: { versions: { "1.0.0": {}, "1.1.0": {}, "2.0.0": {} } },
  brittle: { versions: { "1.0.0": {}, "1.2.0": { breaking: true } } },
};

const fingerprint = async (folder) =>
  (await execa("sh", ["-c", "find . -type f | sort | xargs cksum"], { cwd: folder })).stdout;

test("a night from end to end: tick, message, click, pull request", async () => {
  const w = await world({
    catalogue,
    dependencies: { left: "1.0.0", right: "1.0.0", brittle: "1.0.0" },
    repo: { sandbox: "on", pr: { labels: ["dependencies"] } },
    slack: true,
    github: true,
  });
  const before = [await fingerprint(w.repo), await fingerprint(w.remote.gitDir)];
  const [planned] = await w.json("schedule");

  expect((await w.sereno("tick")).exitCode).toBe(0);
  await w.sereno("tick");

  const run = await w.json("show");
  expect(run).toMatchObject({
    id: planned.runId,
    status: "waiting",
    owner: "owner",
    startCommit: await w.git("rev-parse", "HEAD"),
  });
  expect(run.report.data.updates).toMatchObject([
    { name: "left", from: "1.0.0", to: "1.0.1" },
    { name: "right", from: "1.0.0", to: "1.1.0" },
  ]);
  const { effect } = run.proposals[0];
  expect(run.checks.findLast(({ commit }) => commit === effect.commit)).toMatchObject({
    command: "npm test",
    exitCode: 0,
  });
  expect([await fingerprint(w.repo), await fingerprint(w.remote.gitDir)]).toEqual(before);

  expect(w.slack.messages).toHaveLength(1);
  const [message] = w.slack.messages;
  const text = w.slack.textOf(message);
  for (const part of [
    run.id,
    run.startCommit.slice(0, 7),
    "1.0.1",
    "2 files",
    "`npm test` exit 0",
    "Not verified",
    "Residual risk",
    `Open a PR from branch ${effect.branch} into main of owner/app; no merge.`,
    `<!date^${Math.floor(Date.parse(run.proposals[0].deadline) / 1000)}^`,
    "With no answer it expires",
  ]) {
    expect(text).toContain(part);
  }
  expect(w.slack.buttonsOf(message)).toEqual(["Approve", "Reject", "Revise"]);
  const thread = w.slack.thread(message).map(w.slack.textOf).join("\n");
  expect(thread).toContain('+    "left": "^1.0.1"');
  expect(thread).toContain("brittle@1.2.0 breaks this project");

  await w.serve();
  await w.slack.click(message, "Approve", APPROVER);
  await until(async () => (await w.json("show")).status === "done");

  const { proposals } = await w.json("show");
  expect(proposals).toMatchObject([{ status: "applied", decision: { by: APPROVER, via: "slack" } }]);
  expect(w.remote.pulls).toHaveLength(1);
  expect((await execa("git", ["--git-dir", w.remote.gitDir, "rev-parse", effect.branch, "main"])).stdout).toBe(
    `${effect.commit}\n${run.startCommit}`,
  );
  expect(w.github.requestsTo("POST /repos/*/*/pulls")[0].args.body).toContain(APPROVER);
  expect(w.github.requestsTo("POST /repos/*/*/issues/*/labels")[0].args.labels).toEqual(["dependencies"]);
  expect(w.slack.messages).toHaveLength(1);
  expect(w.slack.buttonsOf(message)).toEqual([]);
  expect(w.slack.textOf(message)).toContain(`Approved by <@${APPROVER}>`);
  expect(w.slack.textOf(message)).toContain(proposals[0].result.url);
  expect(await fingerprint(w.repo)).toBe(before[0]);
});
