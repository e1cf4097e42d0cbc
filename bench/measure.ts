import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { shellWord } from "../src/base/text.ts";

export interface Settings {
  seed: number;
  /** Overrides each section's own number of rounds. */
  rounds: number | undefined;
  /** Counts processor time, which a busy machine disturbs less. */
  cpu: boolean;
}

export interface Command {
  argv: string[];
  cwd: string;
  /** All of it: nothing is inherited, so no variable such as NODE_EXTRA_CA_CERTS slows Node's start. */
  env: Record<string, string>;
  exitCodes?: number[];
  /** Its output goes to a terminal of 80 columns, and not to a pipe. */
  terminal?: boolean;
  /** Also finds the peak memory of its largest Node process. */
  memory?: boolean;
}

export interface Sample {
  ms: number;
  mib: number;
  stdout: string;
}

/** The shell does the timing, so that the cost of starting a process from this large one is left out. */
export async function measure(
  { argv, cwd, env, exitCodes = [0], memory, terminal }: Command,
  { cpu }: Settings,
): Promise<Sample> {
  const folder = mkdtempSync(join(tmpdir(), "sereno-sample-"));
  const [times, peaks] = [join(folder, "times"), join(folder, "peaks")];
  writeFileSync(peaks, "0\n");
  const script = 'TIMEFORMAT="%R %U %S"; { time "$@" 2>&3; } 3>&2 2>"$0"';
  const timed = ["bash", "--norc", "-c", script, times, ...argv];
  const onTerminal = ["script", "-qec", `stty cols 80; ${timed.map(shellWord).join(" ")}`, "/dev/null"];
  const [file = "", ...args] = terminal ? onTerminal : timed;
  const { exitCode, stdout, all } = await execa(file, args, {
    cwd,
    env: { ...env, ...(terminal && { TERM: "xterm" }), ...(memory && peakEnv(peaks)) },
    extendEnv: false,
    reject: false,
    all: true,
    stdin: "ignore",
  });
  const [wall = 0, user = 0, system = 0] = readFileSync(times, "utf8").split(" ").map(Number);
  const mib = Math.max(...readFileSync(peaks, "utf8").split("\n").map(Number)) / 1024;
  rmSync(folder, { recursive: true });
  if (!exitCodes.includes(exitCode ?? -1)) throw new Error(`${argv.join(" ")} exited with ${exitCode}:\n${all}`);
  return { ms: 1000 * (cpu ? user + system : wall), mib, stdout };
}

function peakEnv(file: string): Record<string, string> {
  return { BENCH_PEAKS: file, NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "peak.cjs"))}` };
}

/** The contenders take turns, so that a busy moment falls on all alike. Gives each one's median. */
export async function compare<Name extends string>(
  contenders: Record<Name, () => Promise<Sample>>,
  rounds: number,
): Promise<Record<Name, Sample>> {
  const entries = Object.entries<() => Promise<Sample>>(contenders).map(([name, take]) => ({
    name,
    take,
    samples: [] as Sample[],
  }));
  for (let round = 0; round < rounds; round += 1) for (const { take, samples } of entries) samples.push(await take());
  const medians = entries.map(({ name, samples }) => [
    name,
    { ...samples[0], ms: median(samples.map(({ ms }) => ms)), mib: median(samples.map(({ mib }) => mib)) },
  ]);
  return Object.fromEntries(medians);
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export function table(title: string, head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return `### ${title}\n\n${lines.join("\n")}\n`;
}

export const verdict = (isMet: boolean): string => (isMet ? "met" : "**missed**");
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
export const millis = (ms: number): string => `${ms.toFixed(0)} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;
export const mebibytes = (mib: number): string => `${mib.toFixed(0)} MiB`;
