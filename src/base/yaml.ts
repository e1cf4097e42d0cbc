import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { asProblem, BadInput } from "./problem.ts";
import type { Locate, Path } from "./validate.ts";

export interface YamlFile {
  value: unknown;
  locate: Locate;
}

/** Reads YAML that a person wrote, keeping the way back from any key to its line. */
export function parseYaml(saved: string, file: string): YamlFile {
  // The parser takes a lone carriage return for part of the line, so one comment would swallow the file.
  const text = saved.replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });
  const place = (offset: number): string => `${file}:${lines.linePos(offset).line}`;
  const [fault] = document.errors;
  if (fault) throw new BadInput(`${place(fault.pos[0])}: ${fault.message}`, remedyFor(text.slice(...fault.pos)));
  visit(document, {
    Scalar(_key, scalar) {
      // 1.10 and 007 keep their spelling; where a number is wanted, `validate` reads them as one.
      if (typeof scalar.value === "number" && String(scalar.value) !== scalar.source) scalar.value = scalar.source;
    },
    Alias(_key, alias) {
      if (alias.resolve(document)) return;
      throw new BadInput(
        `${place(alias.range?.[0] ?? 0)}: a value that starts with * is an alias`,
        "Put it in quotes.",
      );
    },
  });
  try {
    return { value: document.toJS(), locate: (path) => place(offsetOf(document.contents, path)) };
  } catch (error) {
    throw new BadInput(`${file}: ${asProblem(error).message}`, "Write the values out instead of nesting aliases.");
  }
}

function remedyFor(faulty: string): string {
  if (faulty.startsWith("```")) return "That line is a Markdown fence. Take it out, and the one that closes it.";
  if (faulty.includes("\u00a0"))
    return "That line has a no-break space, as text copied from a page can. Type a plain space.";
  return "Correct that line. YAML indents with spaces, and a value that starts with * or holds ': ' needs quotes.";
}

/** The start of the deepest part of `path` that the file has. */
function offsetOf(node: unknown, [key, ...rest]: Path, reached = 0): number {
  if (isMap(node)) {
    const pair = node.items.find((item) => isScalar(item.key) && String(item.key.value) === key);
    if (pair && isNode(pair.key)) return offsetOf(pair.value, rest, pair.key.range?.[0]);
  }
  const item = isSeq(node) && typeof key === "number" ? node.items[key] : undefined;
  return isNode(item) ? offsetOf(item, rest, item.range?.[0]) : reached;
}
