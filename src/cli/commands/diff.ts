import { Problem } from "../../base/problem.ts";
import type { Home } from "../../store/home.ts";
import type { RunStore } from "../../store/run.ts";
import { safe } from "../../views/plain.ts";
import { latestCommit, readRun } from "../../views/records.ts";
import { paint } from "../../views/terminal.ts";
import { Clone } from "../../workspace/clone.ts";
import { findRun, openHome } from "../home.ts";
import { type Flags, print, say } from "../output.ts";

export async function main(flags: Flags, part: string | undefined): Promise<void> {
  const home = openHome(flags);
  const run = findRun(home, part);
  const diff = await diffOf(home, run);
  if (flags.json) print(flags, { id: run.id, diff }, () => "");
  else if (!diff) say(`${run.id} changed nothing.`);
  // Exact when piped, so that `git apply` takes it.
  else process.stdout.write(process.stdout.isTTY ? colourDiff(diff) : diff);
}

export async function diffOf(home: Home, run: RunStore): Promise<string> {
  const records = readRun(run);
  const { repo, start } = records.checkpoint;
  const commit = latestCommit(records);
  if (!start || !commit) return "";
  const clone = new Clone(home.repoDir(repo), repo);
  if (!(await clone.objects.has(commit)))
    throw new Problem(
      `The commit of ${run.id} has been aged out.`,
      "`sereno show` still has its report; `keepLogs` sets how long commits stay.",
    );
  return clone.diff(start.commit, commit);
}

export function colourDiff(diff: string): string {
  return safe(diff).replace(/^(?:diff |[-+@]).*$/gm, (line) => {
    if (/^(diff |--- |\+\+\+ )/.test(line)) return paint("bold", line);
    return paint(line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "cyan", line);
  });
}
