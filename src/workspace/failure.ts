import { Problem } from "../base/problem.ts";
import { clip, printable } from "../base/text.ts";

const MAX_LINES = 25;
const LINES_AFTER = 6;

const NOISE =
  /^\s*(npm (warn|notice)\b|npm (error|ERR!) +(A complete log|Log files|\S+\/_logs\/|$)|> \S+@\S+ |info Visit |at .*\(?node:internal|at .*\/node_modules\/|Node\.js v\d|(---|\.\.\.)$|duration_ms:)/i;
const PASSED = /^\s*(ok \d|[✓✔√]|PASS\b|# Subtest)|\b0 (errors?|fail)|\bfail(ed|ures?)?:? 0\b/;
const STRONG =
  /^\s*(not ok\b|FAIL(ED)?\b|[✗✖×✘●] |\d+ failing|(\w*Error|panic|error)( ?\[\w+\])?:)|\berror TS\d+|^\s*\d+:\d+\s+error\b/;
const WEAK = /\b(errors?|fail(ed|ure|ing)?|fatal|cannot|not found|denied)\b|ERR[_!]/i;

/** The lines of a failed command's output that say why: the first failures with what follows each, and the end. */
export function failingLines(output: string): string {
  const all = printable(output.replace(/\r(?!\n)/g, "\n"))
    .split("\n")
    .map((line) => clip(line.trimEnd(), 300))
    .filter(Boolean);
  const useful = all.filter((line) => !NOISE.test(line));
  const lines = useful.length > 0 ? useful : all;
  if (lines.length <= MAX_LINES) return lines.join("\n");

  const matching = (pattern: RegExp): number[] =>
    lines.flatMap((line, index) => (pattern.test(line) && !PASSED.test(line) ? [index] : []));
  const strong = matching(STRONG);
  const causes = (strong.length > 0 ? strong : matching(WEAK)).slice(0, MAX_LINES);
  const around = causes.flatMap((index) => Array.from({ length: LINES_AFTER + 2 }, (_, step) => index - 1 + step));
  const fromEnd = Array.from({ length: MAX_LINES }, (_, step) => lines.length - 1 - step);
  const wanted = [
    ...fromEnd.slice(0, 4),
    ...around.filter((index) => !PASSED.test(lines[index] ?? "ok 0")),
    ...(causes.length > 0 ? [] : fromEnd),
  ];
  const chosen = [...new Set(wanted)].slice(0, MAX_LINES).sort((a, b) => a - b);
  return chosen
    .map((index, at) => (at > 0 && chosen[at - 1] !== index - 1 ? `…\n${lines[index]}` : lines[index]))
    .join("\n");
}

export function refusedNote(hosts: string[]): string {
  return `The sandbox refused connections to ${hosts.slice(0, 10).join(", ")}. If one is needed, add it to \`sandbox.hosts\`.`;
}

export class CommandFailed extends Problem {
  /** The end of the command's output. */
  readonly output: string;

  constructor(command: string, exitCode: number, output: string, refused: string[]) {
    super(
      `\`${command}\` failed with exit code ${exitCode}.\n${failingLines(output)}`.trim(),
      refused.length > 0 ? refusedNote(refused) : "Put right what it reports. The whole output is in the run's logs.",
    );
    this.output = output;
  }
}
