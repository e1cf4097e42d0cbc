import { tmpdir } from "node:os";
import { Outage, Problem } from "../base/problem.ts";
import { clip } from "../base/text.ts";

/** A server has no desktop, which is no fault. */
export class NoDesktop extends Problem {}

const NOT_FOUND = 127;
const SCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** The text goes as arguments, never into a script. */
export async function showOnDesktop(title: string, text: string): Promise<void> {
  const { spawnGroup } = await import("../workspace/process.ts");
  const [heading, body] = [clip(`sereno: ${title}`, 120), clip(text, 600)];
  const [file, args] =
    process.platform === "darwin"
      ? ["osascript", [...SCRIPT.flatMap((line) => ["-e", line]), heading, body]]
      : ["notify-send", ["--app-name=sereno", "--", heading, body.replaceAll("&", "&amp;").replaceAll("<", "&lt;")]];
  const { exitCode, output } = await spawnGroup(file, args, {
    cwd: tmpdir(),
    env: process.env,
    signal: AbortSignal.timeout(10_000),
  });
  if (exitCode === NOT_FOUND)
    throw new NoDesktop(`There is no ${file} here.`, "Set `webhook:` in sereno.yaml to be told another way.");
  if (exitCode !== 0) throw new Outage(`${file} failed: ${clip(output.trim(), 200)}`);
}
