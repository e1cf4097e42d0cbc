// The real store, decisions, deadlines and gate against a model. Only the effect itself is replaced, by a record of it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { applyEffect } from "../../src/approval/apply.ts";
import { Refused, recordDecision } from "../../src/approval/decide.ts";
import { Stale } from "../../src/approval/effects/kind.ts";
import { digest } from "../../src/base/digest.ts";
import { Outage, Problem } from "../../src/base/problem.ts";
import { HOUR, timestamp } from "../../src/base/time.ts";
import { loadConfig } from "../../src/config/config.ts";
import { resume, stop } from "../../src/engine/control.ts";
import { collectAnswers } from "../../src/schedule/answers.ts";
import { Home } from "../../src/store/home.ts";
import { APPROVER, OUTSIDER, write } from "../support/world.ts";
import { figure, LONG, SEED, WHOLE } from "./rig/scale.ts";

const outside = vi.hoisted(() => ({ apply: (_effect: unknown): unknown => ({}) }));
vi.mock("../../src/approval/effects/table.ts", () => ({
  rowOf: (effect) => ({ effect, row: { lookUp() {}, precondition() {}, apply: outside.apply } }),
}));

const START = Date.parse("2027-01-01T00:00:00Z");
const EXPIRES_IN = 23;
const effectOn = (branch: string) => ({ kind: "create-branch", repository: "app", branch });
const FAILURES = { outage: new Outage("Down."), refusal: new Problem("No.", ""), stale: new Stale("Moved.") };

const branch = fc.constantFrom("shown", "shown", "other");
const tagged = <const T extends string>(type: T) => ({ type: fc.constant(type) });
const event = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      ...tagged("decide"),
      verdict: fc.constantFrom("approve", "approve", "reject", "revise", "answer"),
      by: fc.constantFrom(APPROVER, APPROVER, OUTSIDER),
      saw: branch,
      hoursAgo: fc.constantFrom(0, 10),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({ ...tagged("pass"), outcome: fc.constantFrom("done", "outage", "refusal", "stale") }),
  },
  fc.record({ ...tagged("wait"), hours: fc.constantFrom(-5, 1, 12, EXPIRES_IN) }),
  fc.record({ ...tagged("edit"), branch }),
  fc.record({ type: fc.constantFrom("supersede", "stop", "resume", "forge") }),
);
type Event = typeof event extends fc.Arbitrary<infer T> ? T : never;

/** The design's promises, with hours for time and a branch's name for the effect. */
class Model {
  status = "pending";
  hour = 0;
  branch = "shown";
  closing = { hour: EXPIRES_IN, status: "expired" };
  isStopped = false;
  isDecided = false;
  approved: string | undefined;
  triedSince: number | undefined;
  reached: string[] = [];

  take(event: Event) {
    if (event.type === "wait") this.hour += event.hours;
    if (event.type === "edit") this.branch = event.branch;
    if (event.type === "forge" && !this.isDecided) this.status = "approved";
    if (event.type === "supersede" && this.closing.status === "expired" && this.hour < EXPIRES_IN)
      this.closing = { hour: this.hour, status: "withdrawn" };
    if (event.type === "stop") this.isStopped = true;
    if (event.type === "stop" && ["pending", "approved"].includes(this.status)) this.status = "withdrawn";
    if (event.type === "resume" && this.status === "failed" && !this.isStopped)
      Object.assign(this, { status: "approved", triedSince: this.hour });
    if (event.type === "decide") this.decide(event);
    if (event.type === "pass") this.pass(event.outcome);
  }

  decide({ verdict, by, saw, hoursAgo }: Extract<Event, { type: "decide" }>) {
    const isInTime = this.hour - hoursAgo < this.closing.hour;
    if (this.status !== "pending" || by !== APPROVER || !isInTime || saw !== this.branch || verdict === "answer")
      return;
    this.status = { approve: "approved", reject: "rejected", revise: "revised" }[verdict];
    this.isDecided = true;
    if (verdict === "approve") this.approved = saw;
  }

  pass(outcome: string) {
    if (this.status === "pending" && this.hour >= this.closing.hour) this.status = this.closing.status;
    this.triedSince ??= this.hour;
    if (this.status !== "approved") return;
    this.status = "failed";
    if (this.approved !== this.branch) return;
    this.reached.push(this.branch);
    const mayGoOn = outcome === "outage" && this.hour - this.triedSince <= 24;
    this.status = mayGoOn ? "approved" : ({ done: "applied", stale: "stale" }[outcome] ?? "failed");
  }
}

function makeReal(context, id: string) {
  const run = context.home.run(id);
  const [repo] = context.config.repos;
  const [createdAt, effect] = [timestamp(), effectOn("shown")];
  run.checkpoint.create({
    ...{ id, repo, createdAt, routine: "any", version: 1, timezone: "UTC", owner: "owner", trigger: "hand" },
    ...{ options: {}, expiresIn: "23h", limits: { timeMs: 1, attempts: 1 }, missed: [], events: [] },
    start: { commit: "0".repeat(40), base: "main", from: "no-remote" },
  });
  const asking = { name: "pr", description: "", risk: [], revise: "", report: -1, createdAt, digest: digest(effect) };
  run.proposals.create([{ ...asking, effect, status: "pending", deadline: timestamp(START + EXPIRES_IN * HOUR) }]);
  const edit = (change) => run.proposals.update(([proposal]) => Object.assign(proposal, change));
  const proposal = () => run.proposals.read()[0];
  const reached: string[] = [];

  const acts = {
    wait: ({ hours }) => vi.setSystemTime(Date.now() + hours * HOUR),
    edit: ({ branch }) => edit({ effect: effectOn(branch), digest: digest(effectOn(branch)) }),
    forge: () => proposal().decision || edit({ status: "approved" }),
    supersede: () =>
      Date.now() < START + EXPIRES_IN * HOUR &&
      run.checkpoint.update((saved) =>
        Object.assign(saved, { superseded: { by: "next", at: timestamp(), ...saved.superseded } }),
      ),
    stop: () => stop(run, "owner"),
    resume: () => resume(context, run, "owner", { repo }),
    decide({ verdict, by, saw, hoursAgo }) {
      const at = timestamp(Date.now() - hoursAgo * HOUR);
      try {
        recordDecision(context, run, "pr", { verdict, by, at, via: "reply", note: "x", digest: digest(effectOn(saw)) });
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
      }
    },
    async pass({ outcome }) {
      outside.apply = (applied) => {
        reached.push((applied as typeof effect).branch);
        if (FAILURES[outcome]) throw FAILURES[outcome];
        return {};
      };
      await collectAnswers(context, run, undefined);
      // Whatever its status, so that the gate alone stands in the way.
      await applyEffect(context, run, proposal());
    },
  };
  return { proposal, reached, take: (event: Event) => acts[event.type](event as never) };
}

test("no sequence of events reaches an effect without an approval of that digest", LONG, async () => {
  const folder = mkdtempSync(join(tmpdir(), "states-"));
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  write(join(folder, "sereno.yaml"), `slack: { approvers: [${APPROVER}] }\nrepos: { app: ${folder} }\n`);
  const context = { home: new Home(folder), config: loadConfig(folder) };
  vi.useFakeTimers({ toFake: ["Date"] });
  const counts = { sequences: 0, events: 0, effects: 0 };
  const statuses = new Set<string>();

  await fc.assert(
    fc.asyncProperty(fc.array(event, { maxLength: 14, size: "max" }), async (events) => {
      vi.setSystemTime(START);
      const [model, real] = [new Model(), makeReal(context, `run-${counts.sequences++}`)];
      for (const next of events) {
        model.take(next);
        await real.take(next);
        expect({ status: real.proposal().status, reached: real.reached }).toEqual({
          status: model.status,
          reached: model.reached,
        });
        expect(real.reached.filter((name) => name !== model.approved)).toEqual([]);
        statuses.add(model.status);
      }
      counts.events += events.length;
      counts.effects += real.reached.length;
    }),
    { seed: SEED, numRuns: WHOLE ? 2_000 : 150 },
  );
  expect(statuses.size, "every status was visited").toBe(9);
  figure(`the model: ${JSON.stringify(counts)}`);
});
