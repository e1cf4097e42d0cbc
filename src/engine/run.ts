import * as z from "zod";
import { flagCheck } from "../approval/grants/flags.ts";
import { askOwner, propose } from "../approval/propose.ts";
import { line } from "../base/blocks.ts";
import { Problem } from "../base/problem.ts";
import { scrubbedJson } from "../base/scrub.ts";
import { duration, timestamp, toMs } from "../base/time.ts";
import { validate } from "../base/validate.ts";
import type { Context } from "../store/home.ts";
import { isReleased } from "../store/records/checkpoint.ts";
import { isSettled, type Proposal, wentUnanswered } from "../store/records/proposal.ts";
import { report as reportSchema } from "../store/records/work.ts";
import type { RunStore } from "../store/run.ts";
import { changeAt } from "../views/records.ts";
import type { Clone } from "../workspace/clone.ts";
import { diffBetween } from "../workspace/diff.ts";
import { scanForSecrets } from "../workspace/secrets.ts";
import type { Check, Proof } from "../workspace/types.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Agents } from "./agent.ts";
import type { Look, Report, Routine, Run } from "./api.ts";
import { filesOf } from "./files.ts";
import { outcomeOf } from "./look.ts";
import { ownPart } from "./own-part.ts";
import { linesWith } from "./search.ts";
import { NotYet, type Steps } from "./steps.ts";
import { inTurn } from "./workspace.ts";

/** What one execution of a routine is made of. */
export interface Parts {
  context: Context;
  store: RunStore;
  routine: Routine;
  options: unknown;
  look: Look;
  clone: Clone;
  steps: Steps;
  workspace: Workspace;
  startRun(routine: string, options: object): Promise<void>;
}

const risk = z.union([z.string().transform((text) => [text]), z.array(line)]);
const timing = z.object({ every: duration, deadline: duration });

/** Holds what a routine hands over to the schema that it will be stored under. */
export function fromRoutine<T>(schema: z.ZodType<T>, value: unknown, call: string): T {
  return validate(schema, JSON.parse(scrubbedJson(value ?? null)), () => call, "Correct the routine.");
}

/** The object that a routine works through. */
export function makeRun(parts: Parts): Run {
  const { context, store, routine, look, clone, steps, workspace } = parts;
  let reports = 0;
  let baseTip: string | undefined;
  let agents: Promise<Agents> | undefined;

  /** Saves the proposal on the first visit, then waits on every visit until it is settled. */
  async function decided(name: string, create: (report: number) => Promise<void> | void): Promise<Proposal> {
    steps.claim(name);
    const report = reports - 1;
    const find = (): Proposal | undefined => store.proposals.read().find((found) => found.name === name);
    if (!find()) await steps.busy(async () => create(report));
    const proposal = find();
    // With no answer there is nothing to hand back: the loop closes the run.
    return proposal && isSettled(proposal) && !wentUnanswered(proposal) ? proposal : steps.wait({ proposal: name });
  }

  function recordCheck(check: Check): void {
    store.work.update(({ checks }) => {
      const index = checks.findIndex(({ log }) => log === check.log);
      checks[index < 0 ? checks.length : index] = check;
    });
  }

  const scoped = (prefix: string): Run => ({
    ...look,
    id: store.id,
    files: filesOf(store),
    scope: (name) => scoped(`${prefix}${name}/`),
    step: (name, work) => steps.perform(prefix + name, "step", () => work()),
    select: () =>
      steps.perform(`${prefix}select`, "select", async () => {
        if (!routine.select) throw new Problem(`The routine ${routine.name} has no select.`, "Correct the routine.");
        const chosen = await routine.select(look, parts.options);
        return { ...chosen, data: chosen.data };
      }),
    change: (name, message, edit, origin) =>
      steps.perform(prefix + name, "change", async () =>
        ownPart(clone, look.start, baseTip, await workspace.change(prefix + name, message, edit, origin)),
      ),
    check: (name, { commit }, commands) =>
      steps.perform(prefix + name, "check", () => {
        const check = (): Promise<Proof> => workspace.check(prefix + name, commit, recordCheck, commands);
        // Queues share the machine for hours, and tests that run side by side fail for that alone.
        return routine.queue ? inTurn(context.home, store, "checks", check) : check();
      }),
    exitCodeOf: (name, { commit }, command) =>
      steps.perform(prefix + name, "step", async () => {
        const { checks } = await workspace.check(prefix + name, commit, () => {}, [command]);
        return checks.find(({ stage }) => stage === "check")?.exitCode ?? undefined;
      }),
    agent: (name, call) =>
      steps.perform(prefix + name, "agent", async () => {
        agents ??= import("./agent.ts").then(({ Agents }) => new Agents(parts));
        const result = await (await agents).call(prefix, prefix + name, call);
        if (result instanceof NotYet) return result;
        return { ...result, change: await ownPart(clone, look.start, baseTip, result.change) };
      }),
    plannedChecks: (name) => steps.perform(prefix + name, "step", () => workspace.plannedChecks()),
    scan: (name, { commit }) =>
      steps.perform(prefix + name, "step", () =>
        scanForSecrets(clone, changeAt({ work: store.work.read() }, commit)?.base ?? look.start.commit, commit),
      ),
    diff: (from, to) => steps.busy(() => diffBetween(clone.gitDir, from.commit, to.commit)),
    search: ({ commit }, text) => steps.busy(() => linesWith(clone.gitDir, commit, text)),
    snapshotOf: ({ commit }) => clone.snapshot(commit),
    branch: (name, branch, { commit }) =>
      steps.perform(prefix + name, "step", () => clone.objects.branch(branch, commit)),
    async fetch(name, branch) {
      const tip = await steps.perform(prefix + name, "step", async () => {
        const commit = await clone.fetchBranch(look.start, branch);
        return commit ? { commit } : undefined;
      });
      if (branch === look.start.base) baseTip = tip?.commit;
      return tip;
    },
    startRun: (name, other, options) => steps.perform(prefix + name, "step", () => parts.startRun(other, options)),
    async report(report: Report): Promise<void> {
      const checked = fromRoutine(reportSchema, report, "run.report");
      const document = store.report(reports++);
      await steps.busy(async () => document.create({ ...checked, at: timestamp() }));
    },
    async propose(name, { effect, revise, policy, through, needsPerson, ...request }) {
      const command = effect.kind === "merge" && flagCheck(look.repo, effect.flag);
      if (command) await scoped(prefix).check(`${name}/flag`, effect, [command]);
      const asking = {
        name: prefix + name,
        risk: fromRoutine(risk, request.risk, "run.propose's risk"),
        revise,
        policy,
        through,
        needsPerson,
      };
      return outcomeOf(
        await decided(asking.name, (report) => propose(context, store, look.start, effect, { ...asking, report })),
      );
    },
    async ask(name, question) {
      const { decision } = await decided(prefix + name, (report) =>
        askOwner(store, question, { name: prefix + name, risk: [], report }),
      );
      return decision?.note ?? "";
    },
    hold: (name, command) =>
      steps.perform(prefix + name, "wait", () => {
        const checkpoint = store.checkpoint.read();
        if (isReleased(checkpoint, prefix + name)) return checkpoint.released?.settings ?? {};
        return new NotYet({ held: { name: prefix + name, command } });
      }),
    waitFor: (name, probe, given) =>
      steps.perform(prefix + name, "wait", async (startedAt) => {
        const { every, deadline } = fromRoutine(timing, given, "run.waitFor");
        const value = await probe();
        const end = Date.parse(startedAt) + toMs(deadline);
        if (value !== undefined || Date.now() >= end) return value;
        return new NotYet({
          wakeAt: timestamp(Math.min(end, Date.now() + toMs(every))),
          reason: `It is waiting for ${name}.`,
        });
      }),
  });
  return scoped("");
}
