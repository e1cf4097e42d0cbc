import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { shellWord } from "../../../src/base/text.ts";
import { worldWith } from "../../agents/real.ts";
import { APPROVER, ROOT, until } from "../../support/index.ts";

const EXAMPLE = join(ROOT, "examples", "task-notes");
const TEST = `import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { formatNote } from "../src/format.js";
import { createNote, load, save } from "../src/notes.js";

test("a priority is saved and shown", () => {
  const file = mkdtempSync(tmpdir() + "/notes-") + "/notes.json";
  save(file, [createNote("Pay the rent", { priority: "high" })]);
  assert.equal(load(file)[0].priority, "high");
  assert.match(formatNote(load(file)[0]), /!high/);
});`;
const REPLACE = "const [, f, a, b] = process.argv; fs.writeFileSync(f, String(fs.readFileSync(f)).replace(a, b))";
const EDITS = [
  ["notes", "{ due, now", '{ due, priority = "normal", now'],
  ["notes", "done: false }", "done: false, priority }"],
  ["format", "dueAt })", 'dueAt, priority = "normal" })'],
  ["format", "{due}`", '{due}` + (priority === "normal" ? "" : " !" + priority)'],
  ["cli", "due, all }", "due, priority, all }"],
  ["cli", "{ due }", "{ due, priority }"],
].map(([file, from, to]) => `node -e ${[REPLACE, `src/${file}.js`, from, to].map(shellWord).join(" ")}`);
const check = "node --test test/priority.test.js";
const workers = [
  { name: "code", owns: ["src"], task: "Add the field." },
  { name: "tests", owns: ["test"], task: "Test the field." },
];
const claim = (criterion, file) => ({ criterion, files: [file], check });
const answer = (summary, claims) => ({ answer: { summary, claims, question: null } });
const SCRIPTS = [
  {
    when: "Your part: explorer",
    moves: [
      { bash: "cat src/notes.js" },
      { answer: { map: "createNote takes { priority }.", workers, question: null } },
    ],
  },
  {
    when: 'Your part: worker "code"',
    moves: [{ bash: EDITS.join("; ") }, answer("Added.", [claim(1, "src/notes.js"), claim(2, "src/format.js")])],
  },
  {
    when: 'Your part: worker "tests"',
    moves: [
      { bash: `cat > test/priority.test.js <<'END'\n${TEST}\nEND` },
      answer("Tested.", [claim(3, "test/priority.test.js")]),
    ],
  },
  {
    when: "Your part: reviewer",
    moves: [{ answer: { verdict: "approve", summary: "Old notes still load.", findings: [] } }],
  },
];

test.each(["claude", "codex"] as const)(
  "%s adds a priority field to task-notes, up to an approved pull request",
  async (use) => {
    const paths = (await execa("git", ["ls-files"], { cwd: EXAMPLE })).stdout.split("\n");
    const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(EXAMPLE, path), "utf8")]));
    const { w, model } = await worldWith(use, SCRIPTS, {
      files,
      slack: true,
      github: true,
      repo: { routines: { task: {} } },
    });
    w.env.npm_config_registry = (await execa("npm", ["config", "get", "registry"])).stdout;
    const goal = "Add a priority field to notes";

    const run = await w.json(
      "run",
      "task",
      "app",
      "--goal",
      goal,
      "--set",
      "criteria=[It is saved, It is shown, It is tested]",
    );
    expect(run.error).toBeUndefined();
    expect(run.report.summary).toBe(`${goal}: 3 of 3 criteria verified`);
    expect(run.agents.map(({ step }) => step).sort()).toEqual(["explore", "review-1", "work-code", "work-tests"]);
    for (const { text } of model.requests)
      expect(text).toMatch(/2\. It is shown.*Stop condition.*a new field needs a default/);
    const { effect } = run.proposals[0];
    expect(
      run.checks.filter(({ commit }) => commit === effect.commit).map(({ command, exitCode }) => [command, exitCode]),
    ).toEqual([
      ["npm run lint", 0],
      ["npm test", 0],
      [check, 0],
    ]);
    expect(await w.branches()).toEqual([]);

    const [message] = w.slack.messages;
    for (const part of [
      "Implemented and verified",
      "It changes tests",
      "test/priority.test.js (added)",
      "4 calls",
      "no merge",
    ])
      expect(w.slack.textOf(message)).toContain(part);
    await w.serve();
    await w.slack.click(message, "Approve", APPROVER);
    await until(async () => (await w.json("show", run.id)).status === "done");
    expect(w.remote.pulls).toMatchObject([{ title: goal, body: expect.stringContaining("To repeat the checks") }]);
    const log = await execa("git", [
      "--git-dir",
      w.remote.gitDir,
      "log",
      "--format=%H",
      "--name-only",
      `main..${effect.branch}`,
    ]);
    expect(log.stdout.split(/\n+/)).toEqual([
      effect.commit,
      "src/cli.js",
      "src/format.js",
      "src/notes.js",
      "test/priority.test.js",
    ]);
  },
);
