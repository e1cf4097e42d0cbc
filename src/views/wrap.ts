// Commander is loaded already. The libraries that also know wide characters add a tenth to a command's time.
import { Help } from "commander";
import { isTerminal, type StreamName } from "../base/stdio.ts";

const NARROWEST = 20;
/** Stands for a space at which no line may break. No text has it, since `safe` drops it. */
const GLUE = "\0";

/** `fit` keeps this on one line, so that it can be copied whole. */
export function unbroken(text: string): string {
  return text.replaceAll(" ", GLUE);
}

/**
 * Sets later lines in by `indent`, and on a terminal breaks long ones between words. A `command` and a line that is
 * already set in stay whole. `margin` is what is left free besides.
 */
export function fit(text: string, indent = 0, stream: StreamName = "stdout", margin = 0): string {
  const columns = (isTerminal(stream) && process[stream].columns) || Number.POSITIVE_INFINITY;
  const width = columns - indent - margin;
  const help = Object.assign(new Help(), { minWidthToWrap: NARROWEST });
  const wrap = (line: string): string =>
    line.length <= width || /^\s/.test(line) ? line : help.boxWrap(line.replace(/`[^`]*`/g, unbroken), width);
  return text
    .split("\n")
    .map(wrap)
    .join("\n")
    .replaceAll(GLUE, " ")
    .replaceAll("\n", `\n${" ".repeat(indent)}`);
}
