import { expect, test } from "vitest";
import { checkAnswers } from "../stand-ins/openapi/described.ts";
import { HOUR, world } from "../support/index.ts";

const BOOKS = `import { changeLabels, claimIssue, createIssues, defineRoutine, postComment } from "sereno";
export default defineRoutine({
  name: "books", version: 1,
  async execute(run) {
    const keep = (name, effect) => run.propose(name, { effect, risk: [], policy: "the rule" });
    const [{ result }, taken] = await Promise.all([
      keep("issues", createIssues([
        { title: "Last", body: "Text", blockedBy: [1, 2] },
        { title: "First", body: [{ type: "text", text: "@everyone" }], labels: ["ready"] },
        { title: "Second", body: "", blockedBy: [1] },
      ])),
      keep("taken", claimIssue(2)),
      keep("claim", claimIssue(1)),
      keep("comment", postComment(1, [{ type: "text", text: "Hello" }])),
      keep("label", changeLabels(1, { add: ["new"], remove: ["old", "absent"] })),
    ]);
    await run.report({ summary: "Kept", data: { numbers: result.numbers, taken: taken.status } });
    throw new Error("The routine fails.");
  },
});`;

test("no effect on issues is doubled by a lost answer or a lagging list, and a failed run gives its claim back", async () => {
  const w = await world({ github: true, repo: { routines: { books: {} } } });
  w.routine("books", BOOKS);
  const own = w.remote.addIssue({ labels: ["old"] });
  const theirs = w.remote.addIssue({ assignees: ["owner"] });
  for (const on of ["POST /repos/*/*/issues/*/*", "POST /**/blocked_by", "DELETE /**/assignees"])
    w.github.faults.add({ on, times: on.endsWith("*/*") ? 3 : 1, fault: "lost" });
  w.github.faults.add({ on: "POST /repos/*/*/issues", times: 1, fault: "lost" });
  w.github.faults.add({ on: "GET /repos/*/*/issues", times: 1, fault: { status: 200, body: [] } });

  for (let ticks = 0; ticks < 4; ticks++) {
    await w.sereno("tick");
    w.travel(HOUR);
  }

  const run = await w.json("show");
  expect(run).toMatchObject({ status: "failed", report: { data: { numbers: [5, 3, 4], taken: "stale" } } });
  expect(w.remote.issues.slice(2)).toMatchObject([
    { title: "First", labels: ["ready"], body: expect.not.stringContaining("@everyone") },
    { title: "Second", blockedBy: [3] },
    { title: "Last", blockedBy: [3, 4], body: expect.stringContaining("Blocked by #3\n\nBlocked by #4") },
  ]);
  expect([own.comments.length, own.labels, own.assignees, theirs.assignees]).toEqual([1, ["new"], [], ["owner"]]);
  expect(run.proposals.at(-1)).toMatchObject({ status: "applied", effect: { kind: "assign", undo: true } });

  // Resumed, it takes the issue again, unless someone else has it by then.
  await w.sereno("resume", run.id);
  expect(own.events.filter(({ assignee }) => assignee)).toHaveLength(4);
  w.remote.assign(1, ["approver"]);
  await w.sereno("resume", run.id);
  expect([(await w.json("show")).status, own.assignees]).toEqual(["closed", ["approver"]]);
  expect(await checkAnswers(w.github.requests)).toEqual([]);
});
