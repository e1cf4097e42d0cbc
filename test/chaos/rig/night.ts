// A world under the preload, and what must be true of it once a night has been seen through.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Home } from "../../../src/store/home.ts";
import { readRun } from "../../../src/views/records.ts";
import { APPROVER, makeWorld, QUICK, until, type WorldOptions, write } from "../../support/world.ts";
import { processesIn } from "./processes.ts";

export const MINUTE = 60_000;

/** Its next slot is months away, so that a test can let days pass with no second run. */
export const YEARLY = `0 2 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;

/** The quick repository, with these keys in its routine's entry. */
export function quick(keys: object) {
  return { ...QUICK, routines: { command: { ...QUICK.routines.command, ...keys } } };
}

/** The real review, with its installs and checks in the sandbox. */
export const REVIEW: WorldOptions = {
  catalogue: { left: { versions: { "1.0.0": {}, "1.0.1": {} } } },
  dependencies: { left: "1.0.0" },
  repo: { sandbox: "on", routines: { review: { limits: { attempts: 100 } } } },
};

/** What the preload does in the processes started from now on. */
interface Plan {
  point?: string;
  act?: "kill" | "fill";
  /** The process that makes this many entries in the trace writes its id to `fuse`. */
  fuse?: number;
  hurry?: boolean;
  offline?: boolean;
  memory?: boolean;
}

export async function withNight<T>(options: WorldOptions, scenario: (night: Night) => Promise<T>) {
  const night = await makeNight(options);
  try {
    return await scenario(night);
  } finally {
    await night.close();
  }
}

export type Night = Awaited<ReturnType<typeof makeNight>>;

async function makeNight(options: WorldOptions) {
  const w = await makeWorld({ repo: QUICK, slack: true, github: true, ...options });
  const folder = join(w.root, "chaos");
  mkdirSync(folder);
  w.env.CHAOS_FOLDER = folder;
  w.env.NODE_OPTIONS += ` --require ${JSON.stringify(join(import.meta.dirname, "preload.cjs"))}`;
  const state = join(w.home, "state");
  const noted = (name: string) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;

  function plan(next: Plan = {}) {
    for (const name of ["trace", "hit", "fuse", "full"]) rmSync(join(folder, name), { force: true });
    write(join(folder, "plan.json"), JSON.stringify(next));
  }
  plan();

  /** Oldest first, read from the folders, so that a run which no index names is counted too. */
  function runs() {
    const home = new Home(w.home);
    return (existsSync(home.at("runs")) ? readdirSync(home.at("runs")) : [])
      .map((id) => home.run(id))
      .filter((run) => run.checkpoint.exists())
      .map((run) => ({ ...readRun(run), id: run.id, folder: run.folder, isOpen: home.isOpen(run.id) }))
      .sort((a, b) => a.checkpoint.createdAt.localeCompare(b.checkpoint.createdAt));
  }

  async function noOrphans() {
    await until(async () => (await processesIn(w.root)).length === 0).catch(async () =>
      expect(await processesIn(w.root)).toEqual([]),
    );
  }

  /** Ticks as the service would, with the longest delay of a retry between one and the next. */
  async function tickUntil(isThere: () => unknown) {
    let said = "";
    for (let ticks = 0; ticks < 6; ticks++) {
      if (ticks > 0) w.travel(15 * MINUTE);
      said += (await w.sereno("tick")).all;
      await noOrphans();
      if (isThere()) return;
    }
    throw new Error(`Six ticks did not bring ${isThere}\n${said}\n${JSON.stringify(runs(), null, 1)}`);
  }

  const isAsking = () => {
    const { checkpoint, notices = [] } = runs().at(-1) ?? {};
    return checkpoint?.waiting?.proposals.length && notices.length > 0 && notices.every((n) => n.status === "sent");
  };
  const isOver = () => runs().every(({ isOpen }) => !isOpen);
  const approve = () => w.slack.reply(w.slack.messages[0], APPROVER, "approve");

  async function expectNothingLeft() {
    expect([await w.branches(), w.remote.pulls]).toEqual([[], []]);
  }

  /** One run, one report, one message, one branch, one pull request, and nothing left behind. */
  async function expectOneOfEach() {
    expect(runs()).toMatchObject([
      { status: "done", isOpen: false, reports: [{}], proposals: [{ status: "applied" }] },
    ]);
    const [{ proposals, notices, work }] = runs();
    const { effect, result } = proposals[0];
    expect(work.checks.findLast(({ commit }) => commit === effect.commit)).toMatchObject({ exitCode: 0 });
    expect(notices.filter(({ status }) => status !== "sent")).toEqual([]);
    expect(w.slack.messages).toHaveLength(1);
    const [message] = w.slack.messages;
    const attached = w.slack.thread(message).filter(({ user }) => user === w.slack.botUser);
    expect(attached).toHaveLength(notices.filter(({ kind }) => kind === "attachment").length);
    expect(w.slack.textOf(message)).toContain(result?.url);
    expect(w.slack.buttonsOf(message)).toEqual([]);
    expect(await w.remote.branches()).toEqual({ main: expect.any(String), [String(effect.branch)]: effect.commit });
    expect(w.remote.pulls).toHaveLength(1);
    expect(w.desktop()).toEqual([]);
    expect(readdirSync(join(state, "work"))).toEqual([]);
    await noOrphans();
  }

  /** From wherever it stands before the decision, to the end. */
  async function seeThrough() {
    if (!isAsking()) await tickUntil(isAsking);
    await expectNothingLeft();
    approve();
    await tickUntil(isOver);
    await expectOneOfEach();
  }

  return {
    ...w,
    ...{ folder, state, noted, plan, runs, noOrphans, tickUntil, isAsking, isOver, approve },
    ...{ expectNothingLeft, expectOneOfEach, seeThrough },
    ask: () => tickUntil(isAsking),
  };
}
