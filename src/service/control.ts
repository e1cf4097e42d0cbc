import { execa } from "execa";
import { Problem } from "../base/problem.ts";
import { MINUTE } from "../base/time.ts";

export interface Answer {
  /** Undefined if the program is missing or hung. */
  exitCode: number | undefined;
  stdout: string;
  /** The command and why it failed, for a message. */
  failure: string;
}

/** Runs launchctl, systemctl or loginctl. Their exit codes are answers, so this never throws. */
export async function ask(program: string, args: string[]): Promise<Answer> {
  const { exitCode, stdout, stderr, code, timedOut } = await execa(program, args, {
    reject: false,
    stdin: "ignore",
    timeout: 2 * MINUTE,
  });
  const silent = code === "ENOENT" ? `${program} is not on PATH` : timedOut ? "no answer" : `exit code ${exitCode}`;
  return { exitCode, stdout, failure: `\`${[program, ...args].join(" ")}\` failed: ${stderr?.trim() || silent}` };
}

export function insist({ exitCode, failure }: Answer, remedy: string, accepted: number[] = [0]): void {
  if (exitCode === undefined || !accepted.includes(exitCode)) throw new Problem(failure, remedy);
}
