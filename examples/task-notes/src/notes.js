import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import dayjs from "dayjs";
import escapeRegExp from "escape-string-regexp";
import ms from "ms";
import { customAlphabet } from "nanoid";

const newId = customAlphabet("abcdefghjkmnpqrstuvwxyz", 6);

export function load(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
}

export function save(file, notes) {
  writeFileSync(`${file}.tmp`, `${JSON.stringify(notes, null, 2)}\n`);
  renameSync(`${file}.tmp`, file);
}

/** `due` is a span from now, such as "2d". */
export function createNote(text, { due, now = new Date() } = {}) {
  if (!text.trim()) throw new Error("A note needs some text.");
  const note = { id: newId(), text: text.trim(), done: false };
  if (due === undefined) return note;
  const span = /[a-z]$/i.test(due) ? ms(due) : undefined;
  if (span === undefined) throw new Error(`"${due}" is not a span such as 3h or 2d.`);
  return { ...note, dueAt: dayjs(now).add(span, "ms").toISOString() };
}

export function markDone(notes, id) {
  if (!notes.some((note) => note.id === id)) throw new Error(`No note has the id "${id}".`);
  return notes.map((note) => (note.id === id ? { ...note, done: true } : note));
}

export function select(notes, { search = "", all = false } = {}) {
  const pattern = new RegExp(escapeRegExp(search), "i");
  return notes.filter((note) => (all || !note.done) && pattern.test(note.text));
}
