import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Line, spansOf } from "../base/blocks.ts";
import { shortCommit } from "../base/text.ts";
import type { RunStore } from "../store/run.ts";
import type { Check } from "../workspace/types.ts";
import { describeCheck } from "./proof.ts";

export interface Log {
  name: string;
  path: string;
  size: number;
  /** The command whose output it is. */
  check: Check | undefined;
}

/** The run's progress, then each command's output in the order they ended. */
export function logsOf(run: RunStore): Log[] {
  const { checks } = run.work.read();
  return (existsSync(run.logDir) ? readdirSync(run.logDir) : [])
    .map((name) => {
      const path = join(run.logDir, name);
      const { size, mtimeMs } = statSync(path);
      const check = checks.find(({ log }) => log === name);
      return { name, path, size, check, order: path === run.progressLog ? 0 : mtimeMs };
    })
    .filter(({ size, check }) => size > 0 || check)
    .sort((a, b) => a.order - b.order);
}

export function describeLog({ name, check }: Pick<Log, "name" | "check">): Line {
  return check ? [...spansOf(describeCheck(check)), `, on ${shortCommit(check.commit)}`] : name;
}

export function noLogs({ id }: RunStore): string {
  return `${id} has no logs: it has not started, or they were aged out.`;
}
