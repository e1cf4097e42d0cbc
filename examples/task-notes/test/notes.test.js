import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters as plain } from "node:util";
import { formatNote } from "../src/format.js";
import { createNote, load, markDone, select } from "../src/notes.js";

test("a due date is a span from now", () => {
  const note = createNote("Pay the rent", { due: "2d", now: new Date("2026-08-08T12:00Z") });
  assert.equal(note.dueAt, "2026-08-10T12:00:00.000Z");
});

test("bad input is refused", () => {
  assert.throws(() => createNote(" "), /needs some text/);
  assert.throws(() => createNote("Pay the rent", { due: "soon" }), /not a span/);
  assert.throws(() => markDone([], "abcdef"), /No note/);
});

test("a search is plain text, in any case", () => {
  const notes = [createNote("Learn C++"), createNote("Call the bank")];
  assert.deepEqual(select(notes, { search: "c++" }), [notes[0]]);
});

test("a long note wraps under its text", () => {
  const lines = plain(formatNote(createNote("word ".repeat(20)))).split("\n");
  assert.deepEqual(
    lines.map((line) => line.indexOf("word")),
    [11, 11],
  );
});

test("add, done and list share one file", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "task-notes-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "notes.json");
  const cli = fileURLToPath(new URL("../src/cli.js", import.meta.url));
  const run = (...args) => plain(execFileSync(process.execPath, [cli, ...args, "--file", file], { encoding: "utf8" }));

  run("add", "Water", "the", "plants");
  const [{ id }] = load(file);
  run("done", id);
  assert.equal(run("list", "--all"), `[x] ${id} Water the plants\n`);
  assert.deepEqual(select(load(file)), []);
});
