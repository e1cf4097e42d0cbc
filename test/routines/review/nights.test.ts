// What one night remembers of the last: `select` with its own earlier reports as history.
import { describe, expect, test } from "vitest";
import { filesOf, selector, serve } from "./look.ts";
import { DAY, flaw, moves, published, reasonsFor } from "./world.ts";

const COMMIT = "c".repeat(40);

async function setUp() {
  const catalogue = { a: published("1.0.0", "1.0.1", "1.1.0"), b: published("1.0.0", "1.1.0"), c: published("1.0.0") };
  const registry = await serve(catalogue);
  const select = selector();
  const history = [];
  const state = {
    has: { a: "^1.0.0", b: "^1.0.0", c: "^1.0.0" },
    pull: {
      number: 7,
      url: "https://code.example.invalid/7",
      state: "open",
      base: "main",
      head: COMMIT,
      mergeable: true,
    },
    checks: { state: "pending", failed: [] },
    day: 0,
  };
  const createdAt = new Date().toISOString();
  const github = { pull: async () => ({ ...state.pull, createdAt }), checksOf: async () => state.checks };

  /** One night. `answer` is what became of its proposal. */
  async function night({ answer = undefined, ...settings } = {}) {
    const now = new Date(Date.now() + 1 + state.day++ * DAY);
    const files = filesOf(state.has, catalogue, `registry=${registry.url}`);
    // Only the last run is in reach, so all else must have been carried forward.
    const report = await select(files, { history: history.slice(0, 1), github, now, ...settings });
    const proposals = answer ? [{ report: 0, effect: { commit: COMMIT, branch: "sereno/x" }, ...answer }] : [];
    const run = { id: `night-${state.day}`, startedAt: now.toISOString(), ended: true, reports: [report], proposals };
    history.unshift(JSON.parse(JSON.stringify(run)));
    return { ...report, ...report.data, text: JSON.stringify(report.blocks) };
  }
  return { registry, catalogue, state, history, night };
}

const OPENED = { status: "applied", result: { number: 7, branch: "sereno/x" } };
const vulnerable = { ...published("1.0.0", "1.0.1"), advisories: [flaw("<1.0.1")] };

describe("a decision", () => {
  test("to reject lasts, is shown, and can be undone", async () => {
    const { night } = await setUp();
    await night({ answer: { status: "rejected" } });
    await night();
    const later = await night();
    expect(later).toMatchObject({ updates: [], notify: false });
    expect(reasonsFor(later, "a")).toBe("1.1.0 was rejected");
    expect(JSON.stringify(later.details)).toContain("sereno run review notes --again --set retry=a");
    expect(moves(await night({ options: { retry: "b" } }))).toEqual(["b@1.1.0"]);
    expect(moves(await night())).toEqual(["b@1.1.0"]);
  });

  test.each(["expired", "withdrawn", "stale", "failed"])("that is %s holds nothing", async (status) => {
    const { night } = await setUp();
    await night({ answer: { status } });
    expect(moves(await night())).toEqual(["a@1.1.0", "b@1.1.0"]);
  });

  test("that comes after the next night has looked still counts", async () => {
    const { night, history } = await setUp();
    await night({ answer: { status: "pending" } });
    await night();
    history[1].proposals[0].status = "rejected";
    expect(moves(await night({ history: [...history] }))).toEqual([]);
  });

  test("to approve is not asked for again while its effect is held up", async () => {
    const { night } = await setUp();
    await night({ answer: { status: "approved" } });
    expect(reasonsFor(await night(), "a")).toBe("1.1.0 waits for an approved proposal to be applied");
  });

  test("to revise holds only what was named", async () => {
    const { night } = await setUp();
    await night({ answer: { status: "revised", note: "Without b" } });
    expect(moves(await night())).toEqual(["a@1.1.0"]);
  });

  test("to make a local branch is not asked for again, and is forgotten once merged", async () => {
    const { night, state } = await setUp();
    await night({ answer: { status: "applied", result: { branch: "sereno/x" } }, github: undefined });
    expect(reasonsFor(await night(), "a")).toBe("1.1.0 is approved, on the branch sereno/x");
    state.has = { a: "^1.1.0", b: "^1.1.0" };
    expect((await night()).memory.holds).toEqual([]);
  });
});

test("an advisory with no fix is told once and stays listed, even across a night when it is unknown", async () => {
  const { night, registry, state } = await setUp();
  state.has = { c: "^1.0.0" };
  registry.setPackage("c", { ...published("1.0.0"), advisories: [flaw("*")] });
  expect(await night()).toMatchObject({ notify: true, summary: "No update to propose; 1 advisory not fixed" });
  const restore = registry.refuseAdvisories();
  await night();
  restore();
  expect(await night()).toMatchObject({ notify: false, text: expect.stringContaining("No fix has been published") });
});

test("a security-only review that cannot see advisories says so once", async () => {
  const { night, registry } = await setUp();
  registry.refuseAdvisories();
  const options = { only: "security" };
  expect([(await night({ options })).notify, (await night({ options })).notify]).toEqual([true, false]);
});

describe("an open pull request", () => {
  async function opened() {
    const world = await setUp();
    await world.night({ answer: OPENED });
    return world;
  }

  test("gets no rival, and one reminder after three days", async () => {
    const { night, registry } = await opened();
    registry.setPackage("c", published("1.0.0", "1.1.0"));
    const nights = [await night(), await night(), await night(), await night()];
    expect(nights.flatMap(moves)).toEqual([]);
    expect(nights.map(({ notify }) => notify)).toEqual([false, false, true, false]);
    expect(nights[2].text).toContain("(a, b) has been open for 3 days");
    expect([reasonsFor(nights[0], "a"), reasonsFor(nights[0], "c")]).toEqual(["1.1.0 is in #7", "1.1.0 waits for #7"]);
  });

  test("gives way to a new advisory, unless it fixes that itself", async () => {
    const { night, registry, catalogue } = await opened();
    registry.setPackage("a", { ...catalogue.a, advisories: [flaw("<1.0.1")] });
    expect(await night()).toMatchObject({ updates: [], advisories: [{ reason: "the fix is in #7" }] });
    registry.setPackage("c", vulnerable);
    expect(moves(await night())).toEqual(["c@1.0.1"]);
  });

  test("does not give way to an advisory that was known and had no place", async () => {
    const { night, registry, catalogue } = await setUp();
    registry.setPackage("a", { ...catalogue.a, advisories: [flaw("<1.0.1", "critical")] });
    registry.setPackage("c", vulnerable);
    await night({ answer: OPENED, options: { maxUpdates: 1 } });
    expect(await night()).toMatchObject({ updates: [], advisories: [{}, { reason: "the fix waits for #7" }] });
  });

  test("counts as rejected once closed, and frees the review once merged", async () => {
    const closed = await opened();
    closed.state.pull.state = "closed";
    expect(reasonsFor(await closed.night(), "a")).toBe("1.1.0 was in #7, which was closed unmerged");
    expect(moves(await closed.night())).toEqual([]);

    const { night, state, registry } = await opened();
    Object.assign(state, { has: { a: "^1.1.0", b: "^1.1.0", c: "^1.0.0" }, pull: { ...state.pull, state: "merged" } });
    registry.setPackage("c", published("1.0.0", "1.1.0"));
    expect(moves(await night())).toEqual(["c@1.1.0"]);
  });

  test("is refreshed from the base's versions when it conflicts, until that is rejected", async () => {
    const { night, state } = await opened();
    state.pull.mergeable = false;
    state.has = { a: "^1.0.1", b: "^1.1.0" };
    expect(await night({ answer: { status: "rejected" } })).toMatchObject({
      follow: { action: "push" },
      updates: [{ name: "a", from: "1.0.1", to: "1.1.0" }],
    });
    expect((await night()).follow).toBeUndefined();
  });

  test("that holds someone else's commit is neither refreshed nor merged", async () => {
    const { night, state } = await opened();
    state.pull.head = "d".repeat(40);
    state.checks.state = "passed";
    expect((await night({ options: { merge: "ask" } })).follow).toBeUndefined();
    state.pull.mergeable = false;
    expect(await night()).toMatchObject({
      follow: undefined,
      notify: true,
      text: expect.stringContaining("someone else"),
    });
  });

  test.each([
    ["never", "passed", undefined],
    ["ask", "pending", undefined],
    ["ask", "failed", undefined],
    ["ask", "unknown", undefined],
    ["ask", "passed", "merge"],
  ])("with merge: %s and checks %s leads to %s", async (merge, checks, action) => {
    const { night, state } = await opened();
    state.checks.state = checks;
    expect((await night({ options: { merge } })).follow?.action).toBe(action);
  });

  test("is left to the run that is still watching its checks", async () => {
    const { night, state, history } = await opened();
    history[0].ended = false;
    state.checks.state = "passed";
    expect((await night({ options: { merge: "ask" } })).follow).toBeUndefined();
  });

  test("still counts when GitHub cannot be asked", async () => {
    const { night } = await opened();
    expect(await night({ github: undefined })).toMatchObject({ updates: [], unknown: [expect.stringContaining("#7")] });
  });
});
