import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Worktree } from "../../src/workspace/worktree.ts";
import { commit, fingerprint, git, makeRepo, makeWorkspace, stubEnv, tempDir, writeFiles } from "./fixtures.ts";

const writing = (files) => (tree) => Promise.all(Object.entries(files).map(([path, text]) => tree.write(path, text)));

test("holds what the edit did, and is nothing if it did nothing", async () => {
  const { workspace, show, logDir } = await makeWorkspace(
    makeRepo({ "a.txt": "one\n", gone: "x\n", swap: "", ".gitignore": "*.tmp" }),
  );
  const line = "echo two >> a.txt; rm gone swap; mkdir swap; echo new > 'swap/ü b'; touch x.tmp; echo done";
  const change = await workspace.change("edit", "Edit", (tree) => tree.exec(line));
  expect(change).toMatchObject({
    message: "Edit",
    files: ["a.txt", "gone", "swap", "swap/ü b"],
    added: 2,
    removed: 1,
    conflicts: [],
  });
  expect(await show(change, "a.txt")).toBe("one\ntwo\n");
  expect(readFileSync(join(logDir, "edit-1.log"), "utf8")).toBe(`$ ${line}\ndone\n`);
  expect(await workspace.change("same", "Same", writing({ "a.txt": "one\n" }))).toBeUndefined();
});

test("leaves out node_modules, copied files and whatever setup leaves, and sets up once", async () => {
  const source = makeRepo({ "a.txt": "one\n", "tracked.txt": "kept\n", ".gitignore": "!node_modules\n.env.test" });
  writeFiles(source, { ".env.test": "KEY=1\n", "certs/dev.pem": "pem\n" });
  const setup = "echo x >> generated; echo altered > tracked.txt";
  const { workspace, show } = await makeWorkspace(source, { copy: [".env.test", "certs"], setup });
  const change = await workspace.change("edit", "Edit", async (tree) => {
    await tree.write("early.txt", "before the install\n");
    await tree.exec("mkdir -p deep/node_modules; touch deep/node_modules/x; git init -q nested");
    await tree.exec("cat .env.test certs/dev.pem generated > a.txt; echo > .gitignore");
  });
  expect(change.files).toEqual([".gitignore", "a.txt", "early.txt"]);
  expect(await show(change, "a.txt")).toBe("KEY=1\npem\nx\n");
});

test("files keep their bytes, whatever git is told to convert", async () => {
  const source = makeRepo({ "crlf.txt": "a\r\nb\r\n", "lf.txt": "a\n" });
  writeFiles(source, { ".gitattributes": "* text=auto eol=crlf filter=shout\n" });
  git(source, "add", ".gitattributes");
  git(source, "commit", "-qm", "Attributes");
  const folder = tempDir();
  writeFiles(folder, {
    config: '[core]\nautocrlf = true\n[filter "shout"]\nclean = tr a-z A-Z\nsmudge = tr a-z A-Z\n',
  });
  stubEnv({ GIT_CONFIG_GLOBAL: join(folder, "config") });
  const { workspace, show } = await makeWorkspace(source);
  const change = await workspace.change("edit", "Edit", async (tree) => {
    expect(String(await tree.read("lf.txt"))).toBe("a\n");
    await tree.write("crlf.txt", `\ufeff${await tree.read("crlf.txt")}c\r\n`);
  });
  expect(change.files).toEqual(["crlf.txt"]);
  expect(await show(change, "crlf.txt")).toBe("\ufeffa\r\nb\r\nc\r\n");
});

test("the same edit gives the same commit in a later run", async () => {
  const source = makeRepo();
  const first = await makeWorkspace(source);
  const change = await first.workspace.change("one", "Edit", writing({ b: "b" }));
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const { workspace } = await makeWorkspace(source, {}, first.home);
  expect((await workspace.change("two", "Edit", writing({ b: "b" }))).commit).toBe(change.commit);
  expect((await workspace.change("three", "Other", writing({ b: "b" }))).commit).not.toBe(change.commit);
});

test("the author and subject are the owner's to set", async () => {
  stubEnv({
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: undefined,
    GIT_AUTHOR_EMAIL: undefined,
  });
  const source = makeRepo();
  const described = async (settings) => {
    const { workspace, clone } = await makeWorkspace(source, settings);
    const change = await workspace.change("edit", "Pay $& less\n\nWhy.", writing({ b: "b" }));
    return git(clone.gitDir, "log", "-1", "--format=%an <%ae> %B", change.commit);
  };
  expect(await described({})).toBe("sereno <sereno@localhost> Pay $& less\n\nWhy.");
  git(source, "config", "user.name", "owner");
  git(source, "config", "user.email", "owner@example.com");
  expect(await described({})).toMatch(/^owner <owner@example.com> /);
  const settings = { commit: { author: "bot <bot@example.com>", message: "OPS-1: {message}" } };
  expect(await described(settings)).toBe("bot <bot@example.com> OPS-1: Pay $& less\n\nWhy.");
});

test("signs as the user's git would, and says when it cannot", async () => {
  const [source, keys] = [makeRepo(), tempDir()];
  // Git asks only that the program leave a signature beside the file that it names last.
  const signer = '#!/bin/sh\nfor file; do :; done\necho "-----BEGIN SSH SIGNATURE-----" > "$file.sig"\n';
  writeFiles(keys, { signer });
  execFileSync("chmod", ["+x", join(keys, "signer")]);
  const settings = {
    "commit.gpgsign": "true",
    "gpg.format": "ssh",
    "user.signingkey": "key",
    "gpg.ssh.program": join(keys, "signer"),
  };
  for (const [key, value] of Object.entries(settings)) git(source, "config", key, value);
  const raw = async (repo) => {
    const { workspace, clone } = await makeWorkspace(source, repo);
    return git(
      clone.gitDir,
      "cat-file",
      "commit",
      (await workspace.change("edit", "Edit", writing({ b: "b" }))).commit,
    );
  };
  expect(await raw({})).toContain("gpgsig -----BEGIN SSH SIGNATURE");
  expect(await raw({ commit: { sign: false } })).not.toContain("gpgsig");
  git(source, "config", "gpg.ssh.program", "false");
  await expect(raw({})).rejects.toMatchObject({ code: "git-sign" });
});

test("builds on and merges other changes, with conflicts as data", async () => {
  const { workspace, clone, show } = await makeWorkspace(makeRepo({ "a.txt": "one\n", "b.txt": "b\n" }));
  const [left, right, apart, removal] = await Promise.all([
    workspace.change("left", "Left", writing({ "a.txt": "left\n" })),
    workspace.change("right", "Right", writing({ "a.txt": "right\n" })),
    workspace.change("apart", "Apart", writing({ "c.txt": "c\n" })),
    workspace.change("removal", "Remove", (tree) => tree.exec("rm a.txt")),
  ]);
  const merge = (from, other, edit = () => {}) => workspace.change("merge", "Merge", edit, { from, merge: other });

  const clean = await merge(left, apart);
  expect(clean).toMatchObject({ files: ["a.txt", "c.txt"], conflicts: [] });
  expect(git(clone.gitDir, "log", "-1", "--format=%P", clean.commit)).toBe(`${left.commit} ${apart.commit}`);
  expect(await merge(clean, apart)).toBeUndefined();

  const clash = await merge(left, right, (tree) => expect(tree.conflicts).toEqual(["a.txt"]));
  expect(clash.conflicts).toEqual(["a.txt"]);
  expect(await show(clash, "a.txt")).toMatch(/^<{7} .*left.*right.*>{7} /s);
  expect((await merge(clash, undefined, writing({ "b.txt": "other\n" }))).conflicts).toEqual(["a.txt"]);
  expect((await merge(clash, undefined, writing({ "a.txt": "both\n" }))).conflicts).toEqual([]);
  expect((await merge(left, removal)).conflicts).toEqual(["a.txt"]);
  expect((await merge(left, removal, (tree) => tree.exec("rm a.txt"))).conflicts).toEqual([]);
});

test("no path leads out of the tree or into .git", async () => {
  const [source, outside] = [makeRepo(), tempDir()];
  writeFiles(outside, { secret: "secret" });
  const links = {
    folder: outside,
    file: join(outside, "secret"),
    dangling: join(outside, "new"),
    meta: ".git",
    inner: "a.txt",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(source, name));
  commit(source, {});
  const before = fingerprint(outside);
  const { workspace } = await makeWorkspace(source);
  const paths = [
    "../x",
    join(outside, "secret"),
    "folder/secret",
    "folder/new/deep",
    "file",
    "dangling",
    "meta",
    ".git",
    "sub/.GIT/config",
  ];
  const change = await workspace.change("edit", "Edit", async (tree) => {
    for (const path of paths) {
      await expect(tree.read(path), path).rejects.toThrow("leads outside");
      await expect(tree.write(path, "x"), path).rejects.toThrow("leads outside");
    }
    await expect(tree.write("dangling/below", "x")).rejects.toThrow();
    expect(String(await tree.read("inner"))).toBe("one\n");
    expect(await tree.read("a.txt/below")).toBeUndefined();
  });
  expect(change).toBeUndefined();
  expect(fingerprint(outside)).toBe(before);
});

test("a folder that becomes a link is committed as a link, without what it points at", async () => {
  const outside = tempDir();
  writeFiles(outside, { file: "secret" });
  const { workspace, show } = await makeWorkspace(makeRepo({ "dir/file": "x" }));
  const change = await workspace.change("edit", "Edit", (tree) => tree.exec(`rm -r dir; ln -s ${outside} dir`));
  expect(change.files).toEqual(["dir", "dir/file"]);
  expect(await show(change, "dir/file")).toBeUndefined();
});

test("a failing command throws its last lines, unless failure is allowed", async () => {
  const { workspace } = await makeWorkspace(makeRepo());
  await workspace.change("edit", "Edit", async (tree) => {
    await expect(tree.exec("echo it broke; exit 4")).rejects.toThrow(/failed with exit code 4\.\nit broke$/);
    expect(await tree.spawn(["sh", "-c", 'echo "$0"; exit 5', "$(x) 'y'"], { allowFailure: true })).toEqual({
      exitCode: 5,
      output: "$(x) 'y'\n",
    });
  });
});

test("another process can list an unfinished change's files without writing, and closing leaves nothing", async () => {
  const { workspace, options, workDir } = await makeWorkspace(makeRepo(), { setup: "touch leftover" });
  let scratch = "";
  await workspace.change("edit", "Edit", async (tree) => {
    await tree.write("early.txt", "x");
    scratch = (await tree.exec("echo more >> a.txt; touch late.txt; printf $TMPDIR")).output;
    const before = fingerprint(options.home);
    expect(await Worktree.editedIn(options.workDir)).toEqual(["a.txt", "early.txt", "late.txt"]);
    expect(fingerprint(options.home)).toBe(before);
    expect(existsSync(scratch)).toBe(true);
  });
  await workspace.close();
  expect(readdirSync(workDir)).toEqual([]);
  expect(existsSync(scratch)).toBe(false);
});

test("quick commands lose no output, and can still be terminated", async () => {
  const { workspace } = await makeWorkspace(makeRepo());
  await workspace.change("edit", "Edit", async (tree) => {
    const results = await Promise.all(Array.from({ length: 40 }, () => tree.spawn(["echo", "said"])));
    expect(results.filter(({ output }) => output !== "said\n")).toEqual([]);
    expect((await tree.exec("kill -TERM $$; echo survived", { allowFailure: true })).output).toBe("");
  });
});
