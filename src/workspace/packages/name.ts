/** `@scope/a@^1` as its name and the rest. */
export function splitName(text: string): [string, string] {
  const at = text.indexOf("@", 1);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}
