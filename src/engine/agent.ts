// One call of `run.agent`: choose the model, let the agent work in its worktree, and judge the diff.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { jsonSchemaOf } from "../agents/answer.ts";
import { leash, repositoryRules } from "../agents/briefing.ts";
import type { Driver, Setup } from "../agents/driver.ts";
import { driverOf } from "../agents/drivers.ts";
import { Ledger } from "../agents/ledger.ts";
import { sharedPaths } from "../agents/ownership.ts";
import { choose, judge, sizeOf } from "../agents/router.ts";
import { converse } from "../agents/turns.ts";
import { digest } from "../base/digest.ts";
import { Overspent, Problem } from "../base/problem.ts";
import { validate } from "../base/validate.ts";
import { type CallRecord, costOf, countedOf } from "../store/records/agent.ts";
import { filesBetween } from "../workspace/diff.ts";
import { CommandFailed } from "../workspace/failure.ts";
import { realPath, removeFolder } from "../workspace/paths.ts";
import type { WorkingTree } from "../workspace/tree.ts";
import type { AgentCall, AgentResult } from "./agent-api.ts";
import { callShape, isOverspent, trespass } from "./agent-bounds.ts";
import type { Parts } from "./run.ts";
import { NotYet } from "./steps.ts";

/** Leaves a change unmade, because its agent has to wait. */
class Parked extends NotYet {}

/** The agents of one execution of a routine. */
export class Agents {
  readonly #parts: Parts;
  readonly #setup: Setup;
  readonly #atWork = new Map<string, { scope: string; owns: string[] }>();
  #rules: Promise<string> | undefined;

  constructor(parts: Parts) {
    const { config, home } = parts.context;
    this.#parts = parts;
    this.#setup = { settings: config.agent, secrets: config.secrets, home: home.path };
  }

  async call<T>(scope: string, step: string, call: AgentCall<T>): Promise<AgentResult<T> | NotYet> {
    validate(callShape, call, () => "run.agent", "Correct the routine.");
    this.#claim(scope, step, call.role === "read-only" ? [] : call.role.owns);
    try {
      return await this.#work(call.continues ? scope + call.continues : step, call);
    } catch (error) {
      if (error instanceof Parked) return error;
      throw error;
    } finally {
      this.#atWork.delete(step);
    }
  }

  #claim(scope: string, step: string, owns: string[]): void {
    for (const [other, theirs] of this.#atWork) {
      const shared = theirs.scope === scope && sharedPaths(owns, theirs.owns);
      if (!shared) continue;
      throw new Problem(
        `The agents of steps ${other} and ${step} would work at once, but ${shared[1]} and ${shared[0]} overlap.`,
        "Give them disjoint paths, or call one after the other.",
      );
    }
    this.#atWork.set(step, { scope, owns });
  }

  async #work<T>(step: string, call: AgentCall<T>): Promise<AgentResult<T>> {
    const { store, workspace, look } = this.#parts;
    const schema = jsonSchemaOf(call.answer);
    const driver = await driverOf(this.#setup);
    const first = new Ledger(store, step, call.budget);
    const large = (): Ledger =>
      new Ledger(store, `${step}/large`, call.budget && call.budget - countedOf(first.read().turns));
    let ledger = first.find() && large().find() ? large() : first;
    const desk = `a${digest(step).slice(0, 10)}`;
    const folder = realPath(join(store.sessionDir, desk));
    this.#rules ??= repositoryRules(look.snapshot, look.repo.folder);
    const [rules] = await Promise.all([
      this.#rules,
      ledger.find() ? this.#salvage(ledger, desk) : this.#open(ledger, driver, call),
      mkdir(folder, { recursive: true, mode: 0o700 }),
    ]);

    const answers: T[] = [];
    const edit = async (tree: WorkingTree): Promise<void> => {
      const { shell } = tree;
      const before = await shell.worktree.save();
      const trouble = call.role === "read-only" ? undefined : await install(tree);
      const { draft } = ledger.read();
      if (draft) await shell.worktree.restore(draft);
      const prompt = [call.prompt, rules, trouble, leash(call.role, schema, tree.conflicts)]
        .filter(Boolean)
        .join("\n\n");
      const sitting = { setup: this.#setup, driver, shell, step, prompt, schema, folder, logDir: store.logDir };
      for (;;) {
        const { model, effort } = ledger.read();
        look.progress(`${step}: ${driver.name} at work (${model}, ${effort} effort)`);
        const how = { routed: ledger === first && (call.routed ?? true), isConfined: look.repo.sandbox !== "off" };
        const outcome = await converse({ ...sitting, ...how, ledger }, call.answer).catch((error: unknown) => {
          const turns = [...new Set([first, ledger])].flatMap((each) => each.read().turns);
          throw isOverspent(error, ledger) ? new Overspent(error, countedOf(turns)) : error;
        });
        if ("wakeAt" in outcome)
          throw new Parked({ ...outcome, reason: `The usage limit of ${driver.name} is reached.` });
        const after = ledger.read().draft ?? (await shell.worktree.save());
        const changed = await filesBetween(shell.worktree.gitDir, before, after);
        const fault = trespass(step, call.role, changed);
        if (fault) await forget(ledger, folder);
        if (fault) throw fault;
        const isCheaper = ledger === first && sizeOf(driver.models, model) !== "large";
        if (!isCheaper || changed.length > 0 || !call.retryLarge?.(outcome.answer))
          return void answers.push(outcome.answer);
        ledger = large();
        await this.#open(ledger, driver, { ...call, model: "large", routed: false });
      }
    };
    const change = await workspace.change(step, call.message ?? `Work of ${step}`, edit, call, desk);
    const last = await forget(ledger, folder);
    const tries = ledger === first ? [last] : [await forget(first, folder), last];
    const turns = tries.flatMap((record) => record.turns);
    return {
      answer: answers[0] as T,
      change,
      model: last.model,
      size: sizeOf(driver.models, last.model),
      effort: last.effort,
      cost: costOf(turns),
      counted: countedOf(turns),
      risky: tries.flatMap((record) => [record, ...record.subAgents]).some(({ risky }) => risky),
    };
  }

  /** The choice is saved, so that a call which goes on keeps its model. */
  async #open<T>(ledger: Ledger, driver: Driver, call: AgentCall<T>): Promise<void> {
    const wish = { model: call.model ?? "middle", effort: call.effort ?? "medium", routed: call.routed ?? true };
    const choice = choose(driver.models, wish, await judge(this.#setup, call.work ?? call.prompt));
    ledger.open({ ...choice, agent: driver.name, role: call.role });
  }

  /** Keeps the edits of a turn that was killed. */
  async #salvage(ledger: Ledger, desk: string): Promise<void> {
    const last = ledger.read().turns.at(-1);
    if (!last || last.ending) return;
    const draft = await this.#parts.workspace.salvage(desk);
    ledger.updateTurn((turn, record) => {
      turn.ending = "interrupted";
      record.draft = draft ?? record.draft;
    });
  }
}

/** A broken install may be the very thing that the agent is to mend. */
async function install(tree: WorkingTree): Promise<string | undefined> {
  try {
    await tree.prepare();
    return undefined;
  } catch (error) {
    if (error instanceof CommandFailed) return `## Dependencies could not be installed\n\n${error.message}`;
    throw error;
  }
}

async function forget(ledger: Ledger, folder: string): Promise<CallRecord> {
  const record = ledger.update((saved) => Object.assign(saved, { session: undefined, draft: undefined }));
  await removeFolder(folder);
  return record;
}
