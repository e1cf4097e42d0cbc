import { spanInJson } from "./json.ts";

const BOM = "\xef\xbb\xbf";

/** The file with the text at each path replaced, and every other byte as it was. */
export async function replaceValues(file: string, bytes: Buffer, values: [string[], string][]): Promise<Buffer> {
  // One character a byte, so that nothing is lost whatever the encoding.
  const raw = bytes.toString("latin1");
  const mark = raw.startsWith(BOM) ? BOM : "";
  const text = raw.slice(mark.length);
  const asBytes = values.map(([path, value]): [string[], string] => [
    path.map((step) => Buffer.from(step).toString("latin1")),
    value,
  ]);
  const edited = file.endsWith(".json")
    ? replaceInJson(text, asBytes)
    : (await import("./yaml.ts")).replaceInYaml(text, asBytes);
  return Buffer.from(mark + edited, "latin1");
}

function replaceInJson(text: string, values: [string[], string][]): string {
  return values.reduce((edited, [path, value]) => {
    const span = spanInJson(edited, path);
    return span ? edited.slice(0, span[0]) + JSON.stringify(value) + edited.slice(span[1]) : edited;
  }, text);
}

/** Text as every package manager can read it. */
export function plainLines(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** `text` with the byte-order mark, line ends and ending of `original`. */
export function inFormOf(original: Buffer, text: string): string {
  const was = original.toString();
  const body = plainLines(text).trimEnd() + plainLines(was.slice(was.trimEnd().length));
  return (was.startsWith("\ufeff") ? "\ufeff" : "") + (was.includes("\r\n") ? body.replaceAll("\n", "\r\n") : body);
}
