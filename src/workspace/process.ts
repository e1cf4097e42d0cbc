import { once } from "node:events";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { execa, type Options } from "execa";
import { asProblem, errorCode } from "../base/problem.ts";
import { Output } from "./output.ts";

export interface GroupOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Appended to, capped (head and tail kept) and scrubbed. */
  log?: string | undefined;
  input?: string | undefined;
  /** Open files (locks) for the child to hold, as its descriptors 4 and up. */
  keepFds?: number[];
  /** Kills the group. */
  signal?: AbortSignal | undefined;
  /** Gets standard output as it comes, unscrubbed and apart from standard error. */
  onStdout?: ((chunk: Buffer) => void) | undefined;
  onStderr?: ((chunk: Buffer) => void) | undefined;
  /** If this process dies, give the group a moment to remove its lock files. */
  gentle?: boolean;
  /** Leaves descriptor 3 open, for a descendant in another group that runs `LIFELINE`. */
  lifeline?: boolean;
}

export interface GroupResult {
  /** Null if a signal ended it. */
  exitCode: number | null;
  /** The end of standard output and standard error, scrubbed. */
  output: string;
}

/** How long a descendant that holds the output open may delay the result. */
const DRAIN_MS = 1000;

/** Runs a process group that ends with its leader, and dies with this process even on kill -9. */
export async function spawnGroup(file: string, args: string[], options: GroupOptions): Promise<GroupResult> {
  const output = new Output(options.log);
  try {
    if (options.signal?.aborted) return { exitCode: null, output: "" };
    return { exitCode: await supervise(file, args, options, output), output: output.finish() };
  } catch (error) {
    throw asProblem(error);
  } finally {
    output.close();
  }
}

/** A watcher in the group reads descriptor 3, whose other end closes however this process ends. */
function watcher(beforeKill = ""): string {
  return `(trap '' TERM; (read -r _ <&3; ${beforeKill}kill -KILL 0) &) >/dev/null 2>&1 </dev/null`;
}

/** A shell line that ties the group of the shell that runs it to this process too. */
export const LIFELINE = `${watcher()}; exec 3<&-`;

function launcher({ gentle, lifeline, onStdout }: GroupOptions): string {
  const redirections = `${lifeline ? "" : "3<&-"} ${onStdout ? "" : "2>&1"}`;
  return `${watcher(gentle ? "kill -TERM 0; sleep 0.1; " : "")}; exec "$@" ${redirections}`;
}

async function supervise(file: string, args: string[], options: GroupOptions, output: Output): Promise<number | null> {
  const { cwd, env, input, keepFds = [], signal } = options;
  // execa hands any descriptor to the child; its types know only the first few.
  const stdio = [input === undefined ? "ignore" : "pipe", "pipe", "pipe", "pipe", ...keepFds] as Options["stdio"];
  const settings: Options = { cwd, env, extendEnv: false, detached: true, buffer: false, reject: false };
  const child = execa("/bin/sh", ["-c", launcher(options), "sereno", file, ...args], {
    ...settings,
    ...(stdio && { stdio }),
    ...(input !== undefined && { input }),
  });
  const { pid } = child;
  if (pid === undefined) throw await child;

  const kill = (): void => signalGroup(pid, "SIGKILL");
  let failure: unknown;
  const drain = (stream: Readable | null, listener: GroupOptions["onStdout"]): Promise<void> | null =>
    stream &&
    finished(
      stream.on("data", (chunk: Buffer) => {
        try {
          output.add(chunk);
          listener?.(chunk);
        } catch (error) {
          failure ??= error;
          kill();
        }
      }),
    );
  const drained = Promise.allSettled([drain(child.stdout, options.onStdout), drain(child.stderr, options.onStderr)]);
  signal?.addEventListener("abort", kill);
  await once(child, "exit");
  signal?.removeEventListener("abort", kill);

  signalGroup(pid, "SIGTERM");
  await new Promise((resolve) => {
    // The immediate lets output that is already waiting be read first, on a busy machine.
    const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    drained.then(() => resolve(clearTimeout(timer)));
  });
  kill();
  for (const stream of child.stdio) (stream as Readable | null)?.destroy();
  await child;
  if (failure) throw failure;
  return child.exitCode;
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    // macOS answers EPERM for a group of zombies.
    if (errorCode(error) !== "ESRCH" && errorCode(error) !== "EPERM") throw error;
  }
}
