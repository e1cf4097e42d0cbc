import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { BadInput, Problem } from "../base/problem.ts";
import { registerSecret, scrub } from "../base/scrub.ts";
import { clip, dollars } from "../base/text.ts";
import { HOUR, MINUTE, timestamp, toMs } from "../base/time.ts";
import { expandPath } from "../config/repo.ts";
import { isSecretName, variableOf } from "../config/secrets.ts";
import { newLog } from "../workspace/logs.ts";
import type { Shell } from "../workspace/shell.ts";
import { readAnswer } from "./answer.ts";
import { type Driver, type Ending, type Setup, type Turn, wholePrompt } from "./driver.ts";
import type { Ledger } from "./ledger.ts";
import { choose, hasRouter, judge } from "./router.ts";

const ANSWER_TRIES = 3;
const INTERRUPTED = "You were interrupted. Your edits so far are in the files. Go on from there, and finish the work.";

export interface Sitting extends Pick<Turn, "step" | "prompt" | "schema" | "folder" | "isConfined"> {
  setup: Setup;
  driver: Driver;
  ledger: Ledger;
  shell: Shell;
  logDir: string;
  routed: boolean;
}

/** Starts the agent until it gives an answer that fits, or a usage limit says when to come back. */
export async function converse<T>(sitting: Sitting, schema: z.ZodType<T>): Promise<{ answer: T } | { wakeAt: string }> {
  const { ledger, step } = sitting;
  const { session, draft, turns } = ledger.read();
  const estimate = turns.at(-1)?.ending === "interrupted" && (await sitting.driver.costSoFar?.(sitting.folder));
  if (estimate) ledger.updateTurn((turn) => Object.assign(turn, { estimate }));
  let note = session || draft ? INTERRUPTED : undefined;
  for (let tries = 1; ; tries++) {
    const ending = ledger.tightest().left > 0 ? await takeTurn(sitting, note) : ({ kind: "overspent" } as const);
    if (ending.kind === "failed") throw ending.problem;
    if (ending.kind === "overspent") throw overspent(sitting);
    if (ending.kind === "limited")
      return { wakeAt: timestamp(Math.max(ending.resetsAt ?? Date.now() + HOUR, Date.now() + MINUTE)) };
    const read = readAnswer(schema, ending.text);
    if ("answer" in read) return read;
    ledger.updateTurn((turn) => Object.assign(turn, { ending: "bad-answer" }));
    if (tries === ANSWER_TRIES) {
      throw new Problem(
        `The agent of step ${step} gave no usable answer in ${ANSWER_TRIES} tries. ${read.fault}`,
        "`sereno logs` has its transcripts, and `sereno resume` lets it try afresh.",
      );
    }
    note = `Your answer was refused. ${read.fault}\nYour edits are kept. Answer again, with JSON that fits the schema.`;
  }
}

function overspent({ ledger, step }: Sitting): Problem {
  const { of, limit, left } = ledger.tightest();
  return new Problem(
    `The agent of step ${step} was stopped: the ${of} has used ${dollars(limit - left)} of its ${dollars(Math.max(0, limit))}.`,
    `Limits are not refilled. Raise ${of === "run" ? "`limits: { money }` in sereno.yaml" : "that budget"}, and start over with --again.`,
  );
}

async function takeTurn(sitting: Sitting, note: string | undefined): Promise<Ending> {
  const { setup, driver, ledger, logDir, step } = sitting;
  const transcript = newLog(logDir, `${step}-agent`);
  const log = join(logDir, transcript);
  const signal = AbortSignal.timeout(toMs(setup.settings.timeout));
  const turn = makeTurn(sitting, note, { log, signal });
  appendFileSync(log, `${scrub(wholePrompt(turn))}\n\n── ${driver.name}, ${turn.model}, ${turn.effort} effort\n`);
  ledger.update(({ turns }) =>
    turns.push({ startedAt: timestamp(), durationMs: null, cost: null, estimate: 0, transcript }),
  );
  const clock = performance.now();
  // The edits are stored before the ending is, since only a turn with no ending is salvaged after a kill.
  const { ending, cost, used = [] } = await driver.take(turn).finally(() => keepEdits(sitting));
  const isLate = signal.aborted && ending.kind === "failed";
  ledger.updateTurn((record, call) => {
    const earlier = call.turns.filter(({ session }) => session && session === record.session);
    record.cost = cost === null ? null : Math.max(0, cost - earlier.reduce((sum, past) => sum + (past.cost ?? 0), 0));
    record.durationMs = Math.round(performance.now() - clock);
    record.ending = isLate ? "timed-out" : ending.kind;
    call.used = [...new Set([...call.used, ...used])];
  });
  if (!isLate) return ending;
  const problem = new Problem(
    `The agent of step ${step} had not finished after ${setup.settings.timeout}, and was stopped.`,
    "`sereno logs` has its transcript. `sereno resume` lets it go on, and `agent: { timeout }` gives it longer.",
  );
  return { kind: "failed", problem };
}

async function keepEdits({ shell, ledger }: Sitting): Promise<void> {
  const draft = await shell.worktree.save();
  ledger.update((call) => Object.assign(call, { draft }));
}

function makeTurn(sitting: Sitting, note: string | undefined, watch: { log: string; signal: AbortSignal }): Turn {
  const { setup, driver, ledger, shell, folder } = sitting;
  const { model, effort, role, session } = ledger.read();
  const { hosts, read, env } = setup.settings;
  const passed = Object.fromEntries(env.map((name) => [name, variable(setup, name)]));
  return {
    ...sitting,
    note,
    session,
    model,
    effort,
    isReadOnly: role === "read-only",
    root: shell.worktree.path,
    allowance: () => ledger.tightest().left,
    run: (argv, options) =>
      shell.run(argv, {
        ...options,
        ...watch,
        env: { ...passed, ...options.env },
        hosts: [...shell.hosts, ...hosts, ...(options.hosts ?? [])],
        read: [...read.map((path) => expandPath(path, setup.home)), ...(options.read ?? [])],
        write: [folder],
      }),
    onSession: (id) =>
      ledger.updateTurn((turn, call) => {
        turn.session = id;
        call.session = id;
      }),
    onSpend: (estimate) => ledger.updateTurn((turn) => Object.assign(turn, { estimate: turn.estimate + estimate })),
    routeSubAgent:
      sitting.routed && hasRouter(setup)
        ? async (task, work) => {
            const judgement = await judge(setup, work);
            const choice = choose(driver.models, { model, effort, routed: true }, judgement);
            ledger.update(({ subAgents }) => subAgents.push({ ...choice, task: clip(scrub(task), 200) }));
            return "absent" in judgement ? undefined : choice;
          }
        : undefined,
  };
}

/** A model's key may be handed on. The runner's own keys may not. */
function variable({ secrets }: Setup, name: string): string {
  if (/^(SLACK|GITHUB|TYPESAFE)_/.test(name) && name in secrets)
    throw new BadInput(`agent.env names ${name}, which only the runner may hold.`, "Take it off that list.");
  const value = isSecretName(name) ? secrets[name] : variableOf(name);
  if (value === undefined)
    throw new BadInput(`agent.env names ${name}, which is not set.`, "Set it, or take it off that list.");
  if (/KEY|TOKEN|SECRET|PASSWORD/i.test(name)) registerSecret(value);
  return value;
}
