import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { shellWord } from "../../base/text.ts";
import { jobFor } from "../../config/config.ts";
import { resume } from "../../engine/control.ts";
import { openRun } from "../../schedule/open.ts";
import { planRun } from "../../schedule/plan.ts";
import { runBlocks } from "../../views/run.ts";
import { fit } from "../../views/wrap.ts";
import { git } from "../../workspace/git.ts";
import { catalogueOf } from "../catalogue.ts";
import { openContext } from "../context.ts";
import { afterDecision, askInTerminal } from "../deciding.ts";
import { drive, printRun } from "../follow.ts";
import { makeLoop, scriptPath } from "../loop.ts";
import { canPrompt, type Flags, say } from "../output.ts";
import { findRepo, withSandboxFlag } from "../repo.ts";

const NAME = "task-notes";
const OWNER = "you";

/** The real review, in a home and on a repository that are deleted at the end. */
export async function main(flags: Flags): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "sereno-demo-")));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  say(`Reviewing a throw-away copy of examples/${NAME}.\n`);
  await copyExample(join(folder, NAME));
  mkdirSync(join(folder, "home"));
  // The demo asks no one but the registry.
  const repo = { source: join(folder, NAME), routines: { review: { schedule: "manual", osv: "off" } } };
  writeFileSync(join(folder, "home", "sereno.yaml"), JSON.stringify({ owner: OWNER, repos: { [NAME]: repo } }));

  const context = openContext({ home: join(folder, "home") });
  const { config } = context;
  const plan = planRun(
    config,
    jobFor(config, findRepo(config, NAME), "review"),
    await catalogueOf(context.home)("review"),
    new Date(),
  );
  const run = openRun(context, plan, { trigger: "hand", owner: OWNER });
  const loop = makeLoop(context, { attended: true });
  await drive(loop, run);
  if (run.checkpoint.read().ending?.why?.code === "no-sandbox") {
    say("· This machine has no sandbox yet, so the demo goes on without one");
    resume(context, run, "the demo", { repo: withSandboxFlag(plan.job.repo, { sandbox: false }) });
    await drive(loop, run);
  }
  // The last block is the next step, which names commands that a deleted home could not answer.
  const { proposals } = printRun(flags, run, (records) =>
    runBlocks(records, { whole: true }).slice(0, records.status === "failed" ? undefined : -1),
  );
  const [proposal] = proposals;
  if (proposal && canPrompt(flags) && (await askInTerminal(loop, run, proposal))) {
    await drive(loop, run);
    printRun(flags, run, afterDecision(proposal));
  }

  const isInstalled = basename(process.argv[1] ?? "") === "sereno";
  const sereno = isInstalled ? "sereno" : `node ${shellWord(scriptPath())}`;
  const ending = `\nThat is where sereno stops and asks. The copy is now deleted. To try it on a repository of your own:\n\n  ${sereno} run review /path/to/your/repository`;
  if (flags.json) say(ending);
  else console.log(fit(ending));
}

async function copyExample(path: string): Promise<void> {
  // The build puts it beside the program.
  const example = JSON.parse(readFileSync(join(dirname(scriptPath()), `${NAME}.json`), "utf8"));
  for (const [file, text] of Object.entries(z.record(z.string(), z.string()).parse(example))) {
    mkdirSync(dirname(join(path, file)), { recursive: true });
    writeFileSync(join(path, file), text);
  }
  const author = ["-c", "user.name=sereno demo", "-c", "user.email=demo@sereno.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [
    ["init", "--initial-branch=main"],
    ["add", "--all"],
    [...author, "commit", "--message=Start"],
  ]) {
    await git(join(path, ".git"), [`--work-tree=${path}`, "-C", path, ...args]);
  }
}
