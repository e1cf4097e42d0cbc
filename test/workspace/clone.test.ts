import { randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BadInput, Outage } from "../../src/base/problem.ts";
import { gitUserName } from "../../src/workspace/git.ts";
import {
  addRemote,
  commit,
  fingerprint,
  git,
  makeClone,
  makeRepo,
  makeWorkspace,
  serveGit,
  startScript,
  stubEnv,
  tempDir,
  writeFiles,
} from "./fixtures.ts";

const start = (source, settings, auth) => makeClone(source, settings, auth).clone.start({ allowStale: false });
const edit = (workspace, text) => workspace.change("edit", "Edit", (tree) => tree.write("a.txt", text));

function advance(remote, files = { "b.txt": "new\n" }) {
  const other = tempDir();
  git(other, "clone", "-q", remote, ".");
  const tip = commit(other, files);
  git(other, "push", "-q");
  return tip;
}

describe("the start", () => {
  test("with no remote is the default branch, and reading it makes no clone", async () => {
    const source = makeRepo();
    const main = git(source, "rev-parse", "HEAD");
    git(source, "switch", "-qc", "feature");
    commit(source, { "a.txt": "unfinished\n" });
    const { clone } = makeClone(source);
    expect(await clone.start({ allowStale: false })).toEqual({ commit: main, base: "main", from: "no-remote" });
    expect(String(await clone.snapshot(main).read("a.txt"))).toBe("one\n");
    expect(existsSync(clone.gitDir)).toBe(false);
    expect(await clone.fetchBranch({ from: "no-remote" }, "feature")).toBe(git(source, "rev-parse", "HEAD"));
    expect((await start(source, { base: "feature" })).base).toBe("feature");
    expect((await start(makeRepo(undefined, "trunk"))).base).toBe("trunk");
  });

  test("is the remote's fresh tip, from any kind of source, which stays byte for byte the same", async () => {
    const source = makeRepo(undefined, "develop");
    commit(source, { "c.txt": "two\n" });
    const remote = addRemote(source);
    const [linked, shallow, bare] = [join(tempDir(), "linked"), tempDir(), tempDir()];
    git(source, "worktree", "add", "-q", linked);
    git(shallow, "clone", "-q", "--depth=1", `file://${remote}`, ".");
    git(bare, "clone", "-q", "--bare", remote, ".");
    const tip = advance(remote);
    const before = [source, linked, shallow, bare, remote].map(fingerprint);
    for (const place of [source, linked, shallow, bare, `file://${remote}`]) {
      const made = await makeWorkspace(place);
      expect(made.start).toMatchObject({ commit: tip, base: "develop", from: "remote" });
      expect((await made.check(["test -f b.txt"], (await edit(made.workspace, "x")).commit)).passed).toBe(true);
    }
    expect([source, linked, shallow, bare, remote].map(fingerprint)).toEqual(before);
  });

  test("takes from the remote only what the local repository lacks", async () => {
    const source = makeRepo();
    const remote = await serveGit(dirname(addRemote(source)));
    git(source, "remote", "set-url", "origin", remote.url);
    await start(source);
    // Listing the refs is two requests, and a fetch three more.
    expect(remote.requests).toHaveLength(2);
  });

  test("finds the branch of a remote whose HEAD names none", async () => {
    const source = makeRepo();
    git(addRemote(source), "symbolic-ref", "HEAD", "refs/heads/never-pushed");
    expect(await start(source)).toMatchObject({ base: "main", from: "remote" });
  });

  test("is the local copy when the remote is out of reach, if that is allowed", async () => {
    const source = makeRepo();
    const remote = await serveGit(dirname(addRemote(source)));
    git(source, "remote", "set-url", "origin", remote.url);
    const byUrl = makeClone(remote.url).clone;
    const { commit: tip } = await byUrl.start({ allowStale: false });
    commit(source, { "unpushed.txt": "" });
    remote.server.close();
    for (const clone of [makeClone(source).clone, byUrl]) {
      await expect(clone.start({ allowStale: false })).rejects.toBeInstanceOf(Outage);
      expect(await clone.start({ allowStale: true })).toEqual({
        commit: tip,
        base: "main",
        from: "unreachable",
        remote: remote.url,
      });
    }
  });

  test("names what is wrong with a source", async () => {
    const [empty, source, withRemote] = [tempDir(), makeRepo({ "sub/a": "" }), makeRepo()];
    git(empty, "init", "-q");
    addRemote(withRemote);
    for (const [place, settings, message] of [
      [tempDir(), {}, "is not a git repository"],
      [join(source, "sub"), {}, "is not a git repository"],
      [empty, {}, "has no commits"],
      [`file://${empty}`, {}, "has no commits"],
      [source, { base: "gone" }, 'has no branch "gone"'],
      [withRemote, { base: "gone" }, 'has no branch "gone"'],
    ]) {
      const fault = await start(place, settings).catch((error) => error);
      expect(fault).toBeInstanceOf(BadInput);
      expect(fault.message).toContain(message);
    }
  });

  test("ignores inherited variables that name another repository", async () => {
    const [source, other] = [makeRepo(), makeRepo({ other: "" })];
    const [tip, before] = [git(source, "rev-parse", "HEAD"), fingerprint(other)];
    const dir = join(other, ".git");
    stubEnv({
      GIT_DIR: dir,
      GIT_WORK_TREE: other,
      GIT_INDEX_FILE: join(dir, "index"),
      GIT_OBJECT_DIRECTORY: join(dir, "objects"),
    });
    const made = await makeWorkspace(source);
    expect(made.start.commit).toBe(tip);
    expect((await edit(made.workspace, "x")).files).toEqual(["a.txt"]);
    expect(fingerprint(other)).toBe(before);
  });
});

describe("a remote over HTTP", () => {
  const basic = (login) => `Basic ${Buffer.from(login).toString("base64")}`;
  const guarded = (source, login) =>
    serveGit(dirname(addRemote(source)), (request, response) => {
      return (
        request.headers.authorization !== basic(login) && response.writeHead(401, { "www-authenticate": "Basic" }).end()
      );
    });

  test("gets the token only if it is on the token's host", async () => {
    const remote = await guarded(makeRepo(), "x-access-token:right-token");
    await expect(start(remote.url, {}, { host: "127.0.0.1:1", token: "right-token" })).rejects.toMatchObject({
      code: "git-auth",
    });
    expect(remote.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    await expect(start(remote.url, {}, { host: remote.host, token: "wrong-token" })).rejects.toMatchObject({
      code: "git-auth",
    });
    expect((await start(remote.url, {}, { host: remote.host, token: "right-token" })).from).toBe("remote");
  });

  test.each([
    ["owner:pass%40word1", "owner:pass@word1"],
    ["a-token-as-the-user-name", "a-token-as-the-user-name:"],
  ])("uses the credential %s in its URL, and stores it nowhere", async (typed, login) => {
    const source = makeRepo();
    const remote = await guarded(source, login);
    git(source, "remote", "set-url", "origin", remote.url.replace("//", `//${typed}@`));
    const made = await makeWorkspace(source);
    expect(made.start.remote).toBe(remote.url);
    expect(await made.clone.push(remote.url, (await edit(made.workspace, "x")).commit, "topic")).toBe(true);
    const files = readdirSync(made.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join()).not.toMatch(
      /word1|a-token-as/,
    );
  });

  test("asks the repository's own credential helper", async () => {
    const source = makeRepo();
    const remote = await guarded(source, "owner:from-helper");
    git(source, "remote", "set-url", "origin", remote.url);
    git(source, "config", "credential.helper", "!f() { echo username=owner; echo password=from-helper; }; f");
    expect((await start(source)).from).toBe("remote");
  });

  test.each([
    ["429", (response) => response.writeHead(429).end()],
    ["503", (response) => response.writeHead(503).end()],
    ["a reset", (response) => response.destroy()],
    [
      "a cut body",
      (response) => response.writeHead(200, { "content-length": 999 }).write("001e# serv", () => response.destroy()),
    ],
    [
      "a captive portal",
      (response) => response.writeHead(200, { "content-type": "text/html" }).end("<html>Sign in</html>\n"),
    ],
  ])("is an outage on %s", async (_name, answer) => {
    const remote = await serveGit(tempDir(), (_request, response) => answer(response) || true);
    await expect(start(remote.url)).rejects.toSatisfy((error) => error instanceof Outage && !error.offline);
  });

  test("is given up after a minute's silence", async () => {
    const remote = await serveGit(tempDir(), () => vi.advanceTimersByTime(60_000));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    await expect(start(remote.url)).rejects.toThrow("silent for a minute");
  });
});

test("ssh goes through the repository's own command", async () => {
  const source = makeRepo();
  git(source, "remote", "set-url", "origin", `host.invalid:${addRemote(source)}`);
  git(source, "config", "core.sshCommand", `f() { shift; sh -c "$1"; }; f`);
  git(source, "config", "ssh.variant", "simple");
  expect((await start(source)).from).toBe("remote");
});

test("a push swaps only what it expects, can be repeated, and tells a refusal from an outage", async () => {
  const source = makeRepo();
  const remote = addRemote(source);
  const { clone, workspace, start } = await makeWorkspace(source);
  const [one, two] = [(await edit(workspace, "1")).commit, (await edit(workspace, "2")).commit];
  expect(await clone.branchTip(remote, "topic")).toBeUndefined();
  expect(await clone.push(remote, one, "topic")).toBe(true);
  expect(await clone.push(remote, one, "topic")).toBe(true);
  expect(await clone.push(remote, two, "topic")).toBe(false);
  expect(await clone.push(remote, two, "topic", start.commit)).toBe(false);
  expect(await clone.push(remote, two, "topic", one)).toBe(true);
  expect(await clone.branchTip(remote, "topic")).toBe(two);

  const later = advance(remote);
  expect(await clone.fetchBranch(start, "main")).toBe(later);
  expect(await clone.fetchBranch(start, "absent")).toBeUndefined();
  expect(await clone.changedFiles(start.commit, later)).toEqual(["b.txt"]);
  expect(await clone.isAncestor(start.commit, later)).toBe(true);
  expect(await clone.isAncestor(one, later)).toBe(false);
  expect(await clone.isAncestor("1".repeat(40), later)).toBe(false);

  mkdirSync(join(remote, "hooks"));
  writeFileSync(join(remote, "hooks/pre-receive"), "#!/bin/sh\necho protected; exit 1", { mode: 0o755 });
  await expect(clone.push(remote, one, "other")).rejects.toSatisfy(
    (error) => !(error instanceof Outage) && /protected/.test(error.message),
  );
  renameSync(remote, `${remote}.away`);
  await expect(clone.push(remote, one, "other")).rejects.toBeInstanceOf(Outage);
});

test("a local branch is created once, and no hook runs", async () => {
  const source = makeRepo();
  mkdirSync(join(source, ".git/hooks"));
  writeFileSync(join(source, ".git/hooks/reference-transaction"), `#!/bin/sh\ntouch ${source}/hooked`, { mode: 0o755 });
  const { clone, workspace } = await makeWorkspace(source);
  const [one, two] = [(await edit(workspace, "1")).commit, (await edit(workspace, "2")).commit];
  expect(await clone.createLocalBranch(one, "sereno/topic")).toBe(true);
  expect(await clone.createLocalBranch(one, "sereno/topic")).toBe(true);
  expect(await clone.createLocalBranch(two, "sereno/topic")).toBe(false);
  expect(git(source, "show", "sereno/topic:a.txt")).toBe("1");
  expect(git(source, "status", "--porcelain")).toBe("");
});

test("a snapshot reads any name, follows links inside the commit, and refuses a huge file", async () => {
  const files = { "ü [x]\t.txt": "odd", "dir/empty": "", "dir/bytes": Buffer.from([0, 255, 10, 13]) };
  const source = makeRepo({ ...files, huge: Buffer.alloc(64 * 2 ** 20 + 1) });
  symlinkSync("dir/bytes", join(source, "link"));
  symlinkSync(join(source, "dir/bytes"), join(source, "outside"));
  const snapshot = makeClone(source).clone.snapshot(commit(source, {}));
  const contents = await Promise.all(
    [...Object.keys(files), "link", "outside", "dir", "absent"].map((path) => snapshot.read(path)),
  );
  expect(contents).toEqual([
    ...Object.values(files).map((content) => Buffer.from(content)),
    files["dir/bytes"],
    undefined,
    undefined,
    undefined,
  ]);
  expect(await snapshot.list()).toHaveLength(6);
  await expect(snapshot.read("huge")).rejects.toThrow("huge is larger than the limit of 64 MiB");
});

test("a long diff is cut at a line, and says so", async () => {
  const { clone, workspace, start } = await makeWorkspace(makeRepo());
  const change = await edit(workspace, "line\n".repeat(100_000));
  const diff = await clone.diff(start.commit, change.commit, 1000);
  expect(diff.length).toBeLessThanOrEqual(1000);
  expect(diff).toMatch(/^diff --git a\/a.txt.*\+line\n\[the rest is left out\]\n$/s);
});

test("processes that race and are killed at any moment wedge no later one", async () => {
  const source = makeRepo({ noise: randomBytes(300_000) });
  const remote = addRemote(source);
  const tip = advance(remote);
  const begin = await startScript(`import { Clone } from "./clone.ts";
    console.log("ready");
    const clone = new Clone(process.argv[2] + "/repo", { source: ${JSON.stringify(source)} });
    console.error((await clone.start({ allowStale: false })).commit);`);
  for (const delay of [15, 40, 70, 110]) {
    const home = tempDir();
    const [victim, rival] = [begin(home), begin(home)];
    await new Promise((resolve) => victim.stdout.once("data", resolve));
    await sleep(delay);
    victim.kill("SIGKILL");
    expect((await rival).stderr).toBe(tip);
    expect((await makeClone(source, {}, undefined, home).clone.start({ allowStale: false })).commit).toBe(tip);
  }
});

test("stale locks and a half-made clone are cleared", async () => {
  const origin = makeRepo();
  commit(origin, { "b.txt": "" });
  const source = tempDir();
  git(source, "clone", "-q", "--depth=1", `file://${origin}`, ".");
  const { clone } = makeClone(source);
  writeFiles(dirname(clone.gitDir), { "clone.git.new/config.lock": "" });
  await clone.objects.create();
  writeFiles(clone.gitDir, { "shallow.lock": "", "packed-refs.lock": "", "objects/pack/tmp_pack_x": "" });
  expect((await clone.start({ allowStale: false })).from).toBe("remote");
  expect(existsSync(join(clone.gitDir, "objects/pack/tmp_pack_x"))).toBe(false);
});

test("pruning frees old changes and keeps newer ones", async () => {
  const { clone, workspace } = await makeWorkspace(makeRepo());
  const old = await edit(workspace, "old");
  const cutoff = new Date(Date.now() + 1);
  const recent = await edit(workspace, "recent");
  const objects = join(clone.gitDir, "objects");
  for (const name of readdirSync(objects, { recursive: true })) utimesSync(join(objects, name), 1e9, 1e9);
  await clone.prune(cutoff);
  expect(await clone.objects.has(old.commit)).toBe(false);
  expect(await clone.objects.has(recent.commit)).toBe(true);
});

test("the user's name comes from their own settings", async () => {
  const folder = tempDir();
  stubEnv({ GIT_CONFIG_GLOBAL: join(folder, "config"), GIT_CONFIG_NOSYSTEM: "1" });
  expect(await gitUserName()).toBeUndefined();
  writeFiles(folder, { config: "[user]\nname = The Owner\n" });
  expect(await gitUserName()).toBe("The Owner");
});
