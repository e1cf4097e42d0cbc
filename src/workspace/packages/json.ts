import { findNodeAtLocation, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { type Table, table } from "../../base/lenient.ts";
import { BadInput } from "../../base/problem.ts";
import type { Path } from "../../base/validate.ts";
import { lineAt } from "./data.ts";

/** `lenient` allows comments and trailing commas. */
export function parseJson(text: string, file: string, lenient = false): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const faults: ParseError[] = [];
    const value: unknown = parse(text, faults, { allowTrailingComma: lenient, disallowComments: !lenient });
    const [fault] = faults;
    if (!fault) return value;
    const cause = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, " $&");
    throw new BadInput(
      `${file}:${lineAt(text, fault.offset)}: this is not valid JSON (${cause.toLowerCase()}).`,
      "Correct that line, and commit it. Look for a trailing comma or a merge's conflict markers.",
    );
  }
}

/** Where the value at `path` is written, quotes included. */
export function spanInJson(text: string, path: Path): [number, number] | undefined {
  const root = parseTree(text);
  const steps = path.map((step) => (typeof step === "number" ? step : String(step)));
  const node = root && findNodeAtLocation(root, steps);
  return node && [node.offset, node.offset + node.length];
}

/** Adds entries to the map at `path`, for a file that only the package manager will see. */
export function withEntries(text: string | undefined, path: string[], entries: Table): string {
  const root = table(JSON.parse(text ?? "{}"));
  let node = root;
  for (const step of path) {
    const child = table(node[step]);
    node[step] = child;
    node = child;
  }
  Object.assign(node, entries);
  return JSON.stringify(root, null, 2);
}
