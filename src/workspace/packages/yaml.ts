import { isAlias, isScalar, parseDocument, stringify } from "yaml";
import { type Table, table } from "../../base/lenient.ts";
import { parseYaml } from "../../base/yaml.ts";

/** A settings file with every value as text, since `1.10` is a range here and not a number. */
export function readYaml(text: string | undefined, file: string): Table {
  if (text === undefined) return {};
  parseYaml(text, file);
  return table(parseDocument(text, { schema: "failsafe", merge: true }).toJS());
}

/** Replaces the text at each path that exists. `requote` quotes as a program would, and otherwise the quotes stay. */
export function replaceInYaml(text: string, values: [string[], string][], requote = false): string {
  const document = parseDocument(text, { schema: "failsafe" });
  const spans = new Map<number, { end: number; written: string }>();
  for (const [path, value] of values) {
    const found = document.getIn(path, true);
    const node = isAlias(found) ? found.resolve(document) : found;
    if (!isScalar(node) || !node.range) continue;
    const [start, end] = node.range;
    const quote = node.type === "PLAIN" ? "" : text.charAt(start);
    const written = requote ? stringify(value, { singleQuote: true }).trimEnd() : quote + value + quote;
    spans.set(start, { end, written });
  }
  return [...spans]
    .sort(([a], [b]) => b - a)
    .reduce((edited, [start, { end, written }]) => edited.slice(0, start) + written + edited.slice(end), text);
}

/** A changed copy of a settings file, for the package manager's eyes only. */
export function rewriteYaml(text: string | undefined, set: [string[], unknown][], drop: string[] = []): string {
  const document = parseDocument(text ?? "");
  if (document.contents) for (const key of drop) document.delete(key);
  for (const [path, value] of set) document.setIn(path, value);
  return document.contents ? document.toString() : "";
}
