import { wrapAnsi } from "fast-wrap-ansi";
import { isTerminal, type StreamName } from "../base/stdio.ts";

const NARROWEST = 30;
/** Stands for a space at which no line may break. */
const GLUE = "\u00a0";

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
  const width = Math.max(columns - indent - margin, NARROWEST);
  const wrap = (line: string): string =>
    line.length <= width || /^\s/.test(line) ? line : wrapAnsi(line.replace(/`[^`]*`/g, unbroken), width);
  return text
    .split("\n")
    .map(wrap)
    .join("\n")
    .replaceAll(GLUE, " ")
    .replaceAll("\n", `\n${" ".repeat(indent)}`);
}
