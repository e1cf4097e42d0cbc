// Edits to sereno.yaml that leave the owner's keys and comments in place.
import { chmodSync, existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Document, isMap, isScalar, parseDocument, type YAMLMap } from "yaml";
import { readTextFile } from "../../base/files.ts";
import { loadConfig } from "../../config/config.ts";
import { checkSchedules } from "../../schedule/plan.ts";
import { withFolderLock } from "../../store/document.ts";
import { writeDurably } from "../../store/durable.ts";
import type { Home } from "../../store/home.ts";

export const SCHEMA_FILE = "sereno.schema.json";

const MODELINE = `yaml-language-server: $schema=./${SCHEMA_FILE}`;
const HEADER = " Your editor can list every key. Try a change with `sereno doctor`.";
const COMMENTS: Record<string, string> = {
  timezone: " The zone of every schedule.",
  slack: " Who may decide, and where they are asked. With no channel: a direct message.",
  repos: " What to work on. A schedule is minute, hour, day, month, weekday.",
};

/** The file is written only if `edit` changes it, and only if the result is a good config. */
export function editConfig(home: Home, edit: (document: Document) => void): void {
  const path = join(home.path, "sereno.yaml");
  const before = readTextFile(path) ?? "";
  const document: Document = parseDocument(before.replaceAll("\r\n", "\n"), { merge: true });
  const options = { lineWidth: 0, indent: /^( +)[^\s#-]/m.exec(before)?.[1]?.length ?? 2 };
  const untouched = document.toString(options);
  edit(document);
  if (document.toString(options) === untouched) return;
  if (!before.trim()) document.commentBefore = HEADER;
  const modeline = before.includes("yaml-language-server:") ? "" : `# ${MODELINE}\n`;
  const text = modeline + document.toString(options);
  checkSchedules(loadConfig(home.path, text));
  writeOwnFile(home, path, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

/** Sets a key, or with `undefined` takes it out. One that has the value already is left as it was written. */
export function setKey(document: Document, path: [string] | [string, string], value: unknown): void {
  const [first, second] = path;
  const top = document.toJS()?.[first];
  if (JSON.stringify(second === undefined ? top : top?.[second]) === JSON.stringify(value)) return;
  if (!isMap(document.contents)) document.contents = keepComments(document.contents, document.createNode({}));
  const root = document.contents as YAMLMap;
  if (root.items.length === 0) root.flow = false;
  if (!root.has(first)) {
    const key = document.createNode(first);
    Object.assign(key, { commentBefore: COMMENTS[first], spaceBefore: root.items.length > 0 });
    root.add(document.createPair(key, null));
  }
  const parent = second === undefined ? root : mapAt(document, root, first, top);
  if (value === undefined) parent.delete(second ?? first);
  else parent.set(second ?? first, Array.isArray(value) ? document.createNode(value, { flow: true }) : value);
}

/** A key may be blank, or an alias. */
function mapAt(document: Document, root: YAMLMap, key: string, value: object | undefined): YAMLMap {
  const node = root.get(key, true);
  const map: YAMLMap = isMap(node) ? node : keepComments(node, document.createNode({ ...value }));
  if (map.items.length === 0) map.flow = false;
  root.set(key, map);
  return map;
}

function keepComments<T extends object>(old: unknown, node: T): T {
  const comments = isScalar(old) ? [old.commentBefore, old.comment].filter(Boolean) : [];
  return comments.length > 0 ? Object.assign(node, { commentBefore: comments.join("\n") }) : node;
}

/** A link stays a link, since people keep such files among their dotfiles. */
export function writeOwnFile(home: Home, path: string, text: string, mode?: number): void {
  withFolderLock(home.state, () => {
    const real = existsSync(path) ? realpathSync(path) : path;
    const kept = mode ?? statSync(real, { throwIfNoEntry: false })?.mode;
    writeDurably(real, text);
    if (kept) chmodSync(real, kept);
  });
}
