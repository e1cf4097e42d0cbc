#!/usr/bin/env node
import minimist from "minimist";
import { formatNote } from "./format.js";
import { createNote, load, markDone, save, select } from "./notes.js";

const USAGE = "Usage: task-notes add TEXT [--due 2d] | list [TEXT] [--all] | done ID   [--file notes.json]";

function run({ _: [command, ...words], file, due, all }) {
  const notes = load(file);
  const text = words.join(" ");
  switch (command) {
    case "add": {
      const note = createNote(text, { due });
      save(file, [...notes, note]);
      return formatNote(note);
    }
    case "list":
      return select(notes, { search: text, all }).map(formatNote).join("\n") || "No notes.";
    case "done":
      save(file, markDone(notes, text));
      return `Done: ${text}`;
    default:
      throw new Error(USAGE);
  }
}

try {
  const options = { string: ["_", "file", "due"], boolean: ["all"], default: { file: "notes.json" } };
  console.log(run(minimist(process.argv.slice(2), options)));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
