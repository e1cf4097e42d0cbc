// Parsing YAML, hashing and a first use of Intl cost more than all the rest of an idle tick. So each tick leaves their
// answers in a file for the next command. Losing the file costs only time.

import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import crc32 from "crc-32";
import { orNothing } from "./lenient.ts";
import { holdsKnownSecret } from "./scrub.ts";
import { writeWhole } from "./write.ts";

const answers = new Map<string, unknown>();
const asked = new Set<string>();
let recalled: string | undefined;

/** The answer must depend only on `key`, and on what `stillHolds` looks at. */
export function memo<T>(key: string, work: () => T, stillHolds: (answer: T) => boolean = () => true): T {
  asked.add(key);
  if (!answers.has(key) || !stillHolds(answers.get(key) as T)) answers.set(key, work());
  return answers.get(key) as T;
}

/** Takes nothing from a file that is damaged, or that another sereno, Node or table of zones wrote. */
export function recallMemos(path: string): void {
  if (recalled !== undefined) return;
  recalled = "";
  try {
    const [seal, text = ""] = readFileSync(path, "utf8").split("\n");
    if (seal !== sealOf(text)) return;
    recalled = text;
    for (const [key, answer] of JSON.parse(text)) answers.set(key, answer);
  } catch {
    // There is none yet.
  }
}

/** Leaves out what holds a secret, and what JSON would alter. */
export function keepMemos(path: string): void {
  const entries = [...answers].filter(([key]) => asked.has(key));
  orNothing(() => {
    if (JSON.stringify(entries) === recalled) return;
    const text = JSON.stringify(entries.filter(isFitToKeep));
    if (text === recalled) return;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeWhole(path, `${sealOf(text)}\n${text}`, { mode: 0o600 });
  });
}

function isFitToKeep(entry: unknown): boolean {
  const text = JSON.stringify(entry);
  return !holdsKnownSecret(text) && isDeepStrictEqual(JSON.parse(text), entry);
}

function sealOf(text: string): string {
  return [stampOf(import.meta.filename, text), process.version, process.versions.tz].join();
}

/** Changes when the file or the text does. A digest would slow every start. */
export function stampOf(path: string, text: string): string {
  return `${statSync(path, { throwIfNoEntry: false })?.ctimeMs},${crc32.buf(Buffer.from(text))}`;
}
