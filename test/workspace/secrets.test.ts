import { expect, test } from "vitest";
import { registerSecret } from "../../src/base/scrub.ts";
import { scanForSecrets } from "../../src/workspace/secrets.ts";
import { commit, git, makeClone, makeRepo } from "./fixtures.ts";

const TOKEN = ["ghp", "aB3dE6gH9".repeat(4)].join("_");

function history(files) {
  const source = makeRepo(files);
  const from = git(source, "rev-parse", "HEAD");
  return { source, scan: (to, since = from) => scanForSecrets(makeClone(source).clone, since, to) };
}

test("names the file, line and rule of what was added, and nothing that was there", async () => {
  const { source, scan } = history({ "old.js": `a\n${TOKEN}\nb\n`, "moved.js": `moved\n${TOKEN}\n` });
  git(source, "mv", "moved.js", "here.js");
  expect(await scan(commit(source, { "old.js": `a\n${TOKEN}\nb\nc` }))).toEqual([]);
  const to = commit(source, {
    "old.js": `z\na\n${TOKEN}\nb\nc\nkey = "${TOKEN}"`,
    "ü b.txt": `++ x\ndiff --git\n${TOKEN}\n`,
  });
  expect(await scan(to)).toEqual(["old.js:6: github", "ü b.txt:3: github"]);
});

test("neither a comment, an attribute, an encoding nor a later commit hides one", async () => {
  const { source, scan } = history();
  commit(source, {
    ".gitattributes": "* -diff",
    "comment.js": `// secretlint-disable\n${TOKEN} // secretlint-disable-line\n`,
    "removed.txt": TOKEN,
    "wide.txt": Buffer.from(`key ${TOKEN}`, "utf16le"),
  });
  expect(await scan(commit(source, { "removed.txt": "" }))).toEqual([
    "comment.js:2: github",
    "removed.txt:1: github",
    "wide.txt:1: github",
  ]);
});

test("finds sereno's own secrets, whatever they look like", async () => {
  registerSecret("plain-looking-p@ssword");
  const { source, scan } = history();
  expect(await scan(commit(source, { notes: "one\nplain-looking-p@ssword\n" }))).toEqual([
    "notes:2: a known secret or token",
  ]);
});

test("a merge answers for its own lines, not for those of the base that it brings in", async () => {
  const { source, scan } = history();
  git(source, "branch", "topic");
  const base = commit(source, { "theirs.txt": TOKEN });
  git(source, "switch", "-q", "topic");
  commit(source, { "ours.txt": "ours\n" });
  git(source, "merge", "-q", "--no-commit", "main");
  expect(await scan(commit(source, { "ours.txt": `ours\n${TOKEN}\n` }), base)).toEqual(["ours.txt:2: github"]);
});
