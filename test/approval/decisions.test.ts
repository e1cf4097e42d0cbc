import { expect, test } from "vitest";
import { APPROVER, HOUR, OUTSIDER, QUICK, until, world } from "../support/index.ts";

async function asked(options = {}) {
  const w = await world({ repo: QUICK, slack: true, github: true, ...options });
  await w.sereno("tick");
  return { w, message: w.slack.messages[0], screen: structuredClone(w.slack.messages[0]) };
}

const told = (w, count) =>
  until(() => w.slack.ephemerals.length === count && w.slack.textOf(w.slack.ephemerals.at(-1)));

test("a non-approver's click is told why, and a double click opens one pull request", async () => {
  const { w, message, screen } = await asked();
  await w.serve();

  await w.slack.click(message, "Approve", OUTSIDER);
  expect(await told(w, 1)).toContain("not an approver");
  expect((await w.json("show")).proposals[0].status).toBe("pending");
  expect(w.slack.buttonsOf(message)).toEqual(["Approve", "Reject"]);

  await Promise.all([w.slack.click(screen, "Approve", APPROVER), w.slack.click(screen, "Approve", APPROVER)]);
  expect(await told(w, 2)).toContain("already decided");
  await w.slack.click(screen, "Reject", APPROVER);
  expect(await told(w, 3)).toContain("already decided. Approved by");
  await until(async () => (await w.json("show")).status === "done");
  expect(w.github.requestsTo("POST /repos/*/*/pulls")).toHaveLength(1);
  expect(await w.branches()).toHaveLength(1);
});

test("a rejection does nothing, and the message says who rejected it", async () => {
  const { w, message } = await asked();
  await w.serve();
  await w.slack.click(message, "Reject", APPROVER);
  await until(async () => (await w.json("show")).status === "done");

  expect(w.slack.textOf(message)).toContain(`Rejected by <@${APPROVER}>`);
  expect(w.slack.buttonsOf(message)).toEqual([]);
  const late = await w.sereno("approve", "command");
  expect([late.exitCode, late.stderr]).toEqual([1, expect.stringContaining("already decided")]);
  expect([await w.branches(), w.remote.pulls]).toEqual([[], []]);
});

test("with no answer it expires, the run closes, and a late click is told so", async () => {
  const { w, message, screen } = await asked({
    repo: { ...QUICK, routines: { command: { ...QUICK.routines.command, expiresIn: "1h" } } },
  });
  w.travel(HOUR);
  await w.sereno("tick");

  expect(await w.json("show")).toMatchObject({
    status: "closed",
    proposals: [{ status: "expired" }],
    checks: [{ exitCode: 0 }],
  });
  expect(w.slack.textOf(message)).toContain("Expired with no answer");
  expect(w.slack.buttonsOf(message)).toEqual([]);
  await w.serve();
  await w.slack.click(screen, "Approve", APPROVER);
  expect(await told(w, 1)).toContain("expired");
  expect([await w.branches(), w.remote.pulls, w.slack.messages.length]).toEqual([[], [], 1]);
});

test("a click on a proposal whose base has changed the same file is told that it is stale", async () => {
  const { w, message } = await asked();
  await w.remote.commit("main", { "note.txt": "day\n" });
  await w.serve();
  await w.slack.click(message, "Approve", APPROVER);

  expect(await told(w, 1)).toMatch(/stale.*main has changed the same files: note\.txt/);
  expect(await w.json("show")).toMatchObject({ status: "closed", proposals: [{ status: "stale" }] });
  expect([await w.branches(), w.remote.pulls]).toEqual([[], []]);
});

test("a base that has moved on in other files still gets the very commit that was approved", async () => {
  const { w } = await asked();
  await w.remote.commit("main", { "other.txt": "day\n" });
  const { proposals } = await w.json("approve", "command");

  expect(proposals).toMatchObject([{ status: "applied", decision: { by: "owner", via: "cli" } }]);
  expect((await w.remote.branches())[proposals[0].effect.branch]).toBe(proposals[0].effect.commit);
});

test("with no Slack, GitHub or config, approving makes a local branch and leaves the checkout alone", async () => {
  const w = await world();
  const main = await w.git("rev-parse", "HEAD");
  await w.git("switch", "--create", "wip");
  await w.commit({ "wip.txt": "unfinished\n" });
  const home = ["--home", `${w.root}/empty`];
  const run = ["run", "command", w.repo, "--set", "command=echo night > note.txt", "--no-sandbox", ...home];

  const first = await w.sereno(...run);
  expect(first.exitCode).toBe(0);
  expect(first.stdout).toMatch(/the local copy: there is no remote[\s\S]*Sandbox +off[\s\S]*sereno approve \w{6}/);
  expect(first.stdout).toContain("the repository has no checks");
  expect((await w.sereno(...run)).stderr).toContain("already has its run");
  expect((await w.sereno("diff", ...home)).stdout).toContain("+night");
  expect(await w.branches()).toEqual(["wip"]);

  const { status, startCommit, proposals } = await w.json("approve", "command", ...home);
  const { kind, branch, commit } = proposals[0].effect;
  expect([status, startCommit, kind]).toEqual(["done", main, "create-branch"]);
  expect(await w.git("rev-parse", branch, `${branch}^`)).toBe(`${commit}\n${main}`);
  expect(await w.git("status", "--short", "--branch")).toBe("## wip");
  expect(await w.json("runs", ...home)).toHaveLength(1);
  expect(w.desktop()).toEqual([]);
});

test("a successor withdraws the pending proposal, and so does stop", async () => {
  const w = await world({ repo: QUICK });
  const first = await w.json("run", "command", "app");
  const second = await w.json("run", "command", "app", "--again");

  expect(second.id).not.toBe(first.id);
  expect(await w.json("show", first.id)).toMatchObject({ status: "closed", proposals: [{ status: "withdrawn" }] });
  expect((await w.sereno("approve", first.id)).stderr).toContain(`${second.id} took its place`);
  expect((await w.sereno("approve", "command")).exitCode).toBe(2);
  expect(await w.json("stop", second.id)).toMatchObject({ status: "closed", proposals: [{ status: "withdrawn" }] });
  expect((await w.sereno("approve", second.id)).exitCode).toBe(1);
  expect((await w.sereno("resume", second.id)).exitCode).toBe(1);
  expect(await w.branches()).toEqual([]);
});
