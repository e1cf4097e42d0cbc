import { join } from "node:path";
import { BadInput, Outage, Problem } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import { failingLines, refusedNote } from "./failure.ts";
import { newLog } from "./logs.ts";
import type { Shell } from "./shell.ts";
import { KILLED, type Watch, WorkingTree } from "./tree.ts";
import type { Check, Proof, WorkspaceOptions } from "./types.ts";

export interface CheckRequest {
  name: string;
  commit: string;
  record(check: Check): void;
  commands: string[] | undefined;
}

/** Sets up a clean tree of the commit and runs the checks in it, as far as the first failure. */
export async function prove(options: WorkspaceOptions, shell: Shell, request: CheckRequest): Promise<Proof> {
  const { name, commit, record, commands } = request;
  const { repo, logDir } = options;
  const checks: Check[] = [];
  const refused = new Set<string>();
  let stage: Check["stage"] = "setup";
  let lastFailure: Proof["failure"];

  const watch: Watch = async (command, run) => {
    const log = newLog(logDir, name);
    const started: Check = { stage, command, commit, exitCode: null, startedAt: timestamp(), durationMs: null, log };
    options.progress(command);
    record(started);
    const clock = performance.now();
    const result = await run(join(logDir, log));
    const ended = {
      ...started,
      exitCode: result.exitCode ?? KILLED,
      durationMs: Math.round(performance.now() - clock),
    };
    checks.push(ended);
    record(ended);
    for (const host of result.refused) refused.add(host);
    lastFailure = ended.exitCode === 0 ? undefined : { stage, command, lines: failingLines(result.output) };
    return result;
  };

  const tree = new WorkingTree(options, shell, watch);
  const { toolchain, note } = await shell.tools();
  const planned = commands ?? repo.checks?.map(({ run }) => run) ?? toolchain.checks;
  let failure: Proof["failure"];
  try {
    await tree.setUp();
    stage = "check";
    for (const command of planned) {
      const resource = repo.checks?.find(({ run }) => run === command)?.resource;
      await (resource ? options.withResource(resource, () => tree.runLine(command)) : tree.runLine(command));
    }
  } catch (error) {
    if (!lastFailure || !isAboutTheCommit(error)) throw error;
    failure = lastFailure;
  }
  const notes = [
    note,
    refused.size > 0 && refusedNote([...refused]),
    (await options.clone.snapshot(commit).read(".gitmodules"))?.length &&
      "Git submodules were not checked out. `copy` brings one from your checkout.",
  ].filter((note) => typeof note === "string");
  return { commit, passed: !failure, checks, planned, ...(failure && { failure }), notes };
}

/** An outage, a refused token or a full disk says nothing about the commit, and must not be blamed on it. */
function isAboutTheCommit(error: unknown): boolean {
  return error instanceof Problem && !(error instanceof Outage || error instanceof BadInput || error.code);
}
