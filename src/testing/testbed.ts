import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Texts } from "../base/files.ts";
import { duration, toMs } from "../base/time.ts";
import { validate } from "../base/validate.ts";
import { jobFor, loadConfig } from "../config/config.ts";
import type { Routine } from "../engine/api.ts";
import { removeScratch } from "../engine/scratch.ts";
import { openRun } from "../schedule/open.ts";
import { planRun } from "../schedule/plan.ts";
import { type Context, Home } from "../store/home.ts";
import { diffOf } from "../views/diff.ts";
import { readRun } from "../views/records.ts";
import { type RunSummary, summarise } from "../views/summary.ts";
import { git } from "../workspace/git.ts";
import { Clock } from "./clock.ts";
import { play } from "./play.ts";
import type { Script } from "./script.ts";

export interface TestbedSetup {
  /** The repository's first commit, by path. */
  files?: Texts;
  /** The repository's keys, as in sereno.yaml. The sandbox is off unless they turn it on. */
  repo?: Record<string, unknown>;
  /** Top-level keys of sereno.yaml, such as `timezone` (default: UTC) and `agent`. */
  config?: Record<string, unknown>;
  /** Where the clock starts. Default: today at 02:00 UTC. */
  now?: Date | string;
}

export interface RunSetup extends Script {
  options?: Record<string, unknown>;
  /** Start a successor to the period's run, as `--again` does. */
  again?: boolean;
}

/** A run as `sereno show --json` gives it, and what it left behind. */
export interface TestedRun extends RunSummary {
  /** Of the commit last proposed, or else last made. */
  diff: string;
  /** In the repository, besides main. */
  branches: string[];
  /** The clock when the run came to rest. */
  now: Date;
}

/** A home, a repository named `app`, and a clock. */
export interface Testbed {
  /** The current period's run. Called again in that period, it goes on with the same run. */
  run<Options, Chosen>(routine: Routine<Options, Chosen>, setup?: RunSetup): Promise<TestedRun>;
  /** Commits these files to main. */
  commit(files: Texts): Promise<void>;
  /** Moves the clock on by a span such as `1d`. */
  advance(span: string): void;
  /** Deletes it all. */
  close(): Promise<void>;
}

const REMEDY = "Correct the test.";
const OWNER = { name: "owner", email: "owner@sereno.invalid" };
/** A test must not spend the user's money unless it says so. */
const NO_AGENT = "echo 'This test has no agent: name one in config.agent.' >&2; exit 1";
const paths = z.record(z.string().regex(/^(?!\/|(.*\/)?\.\.(\/|$))/, "must be a path in the repository"), z.string());

export async function openTestbed({ files = {}, now, ...settings }: TestbedSetup = {}): Promise<Testbed> {
  const start = validate(z.coerce.date(), now ?? new Date().setUTCHours(2, 0, 0, 0), () => "now", REMEDY);
  const clock = new Clock(start);
  const root = realpathSync(mkdtempSync(join(tmpdir(), "sereno-test-")));
  const source = join(root, "app");
  const close = (): Promise<void> => removeScratch(root);
  const inRepo = (...args: string[]): Promise<string> =>
    git(join(source, ".git"), args, {
      workTree: source,
      config: Object.entries(OWNER).map(([key, value]) => [`user.${key}`, value]),
    });

  async function commit(texts: Texts): Promise<void> {
    for (const [path, text] of Object.entries(validate(paths, texts, () => "files", REMEDY))) {
      mkdirSync(dirname(join(source, path)), { recursive: true });
      writeFileSync(join(source, path), text);
    }
    await inRepo("add", "--all");
    await inRepo("commit", "--allow-empty", "--message=Edit");
  }

  async function run(context: Context, routine: Routine, setup: RunSetup): Promise<TestedRun> {
    const { config, home } = context;
    const [job] = config.repos.map((repo) => jobFor(config, repo, routine.name));
    if (!job) throw new Error("The testbed has no repository.");
    const options = { ...job.options, ...setup.options };
    const plan = planRun(config, { ...job, cron: undefined, options, locate: () => "options" }, routine, new Date());
    const store = openRun(context, plan, { trigger: "hand", owner: OWNER.name, again: setup.again ?? false });
    // The run before is withdrawn first, as on a real night.
    for (const { id } of home.openRuns().filter((other) => other.checkpoint.read().superseded))
      await play({ context, clock, routine, run: home.run(id) }, {});
    await play({ context, clock, routine, run: store }, setup);
    const records = readRun(store);
    const branches = (await inRepo("branch", "--format=%(refname:short)")).split("\n");
    return {
      ...summarise(records),
      diff: await diffOf(home, records),
      branches: branches.filter((name) => name !== "main"),
      now: new Date(),
    };
  }

  try {
    mkdirSync(source);
    const context = makeHome(join(root, "home"), source, settings);
    await inRepo("init", "--initial-branch=main");
    await commit(files);
    return {
      run: (routine, setup = {}) => clock.during(() => run(context, routine as Routine, setup)),
      commit,
      advance: (span) => clock.jumpTo(clock.now() + toMs(validate(duration, span, () => "advance", REMEDY))),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** It has none of the user's tokens, so a test can reach neither Slack nor GitHub. */
function makeHome(path: string, source: string, { repo, config }: TestbedSetup): Context {
  const commit = { author: `${OWNER.name} <${OWNER.email}>`, sign: false };
  const settings = {
    owner: OWNER.name,
    timezone: "UTC",
    defaults: { sandbox: "off", commit },
    agent: { command: NO_AGENT, router: "off" },
    ...config,
    repos: { app: { ...repo, source } },
  };
  mkdirSync(path);
  writeFileSync(join(path, "sereno.yaml"), JSON.stringify(settings, null, 1));
  return { home: new Home(path), config: { ...loadConfig(path), secrets: {} } };
}
