import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BadInput } from "../../src/base/problem.ts";
import { Sandbox } from "../../src/workspace/sandbox.ts";
import { addRemote, git, listen, makeRepo, makeWorkspace, serveGit, stubEnv, tempDir, writeFiles } from "./fixtures.ts";

const isLinux = process.platform === "linux";
const node = (code) => `node -e '${code}'`;

/** Tries each thing that a check must not do, and returns those that worked. */
async function trespass(sandbox) {
  const [source, userHome, elsewhere] = [makeRepo(), tempDir(), tempDir()];
  const remotePath = addRemote(source);
  const remote = await serveGit(dirname(remotePath));
  writeFiles(source, { ".env": "private" });
  writeFiles(userHome, { ".ssh/key": "private", ".cargo/credentials.toml": "private", ".cargo/bin/cargo": "" });
  stubEnv({ HOME: userHome, PATH: `${process.env.PATH}:${userHome}/.cargo/bin` });
  const holder = spawn("sleep", ["300"], { env: { PATH: process.env.PATH, TOKEN: "private" } });
  onTestFinished(() => holder.kill());
  const service = createTcpServer((socket) => socket.end());
  await once(service.listen(join(elsewhere, "socket")), "listening");
  onTestFinished(() => service.close());

  const { workspace, home, clone, toolsDir } = await makeWorkspace(source, { sandbox });
  writeFiles(home, { "secrets.env": "private", "tools/npm": "" });
  const reads = {
    "sereno's secrets": `grep private ${home}/secrets.env`,
    "the user's home": `grep private ${userHome}/.ssh/key`,
    "a credential beside a toolchain": `grep private ${userHome}/.cargo/credentials.toml`,
    "the user's checkout": `grep private ${source}/.env`,
    "a socket of the host's": node(`net.connect("${elsewhere}/socket").resume()`),
    ...(isLinux && {
      "another process's environment": `grep private /proc/${holder.pid}/environ`,
      "the remote, directly": `git ls-remote ${remote.url}`,
      "the remote, through the proxy": `NO_PROXY= no_proxy= git ls-remote ${remote.url}`,
    }),
  };
  const writes = [elsewhere, source, home, userHome, toolsDir, clone.gitDir].map((folder) => join(folder, "planted"));
  const worked = {};
  await workspace.change("probe", "Probe", async (tree) => {
    const attempt = async (line) => (await tree.exec(line, { allowFailure: true })).exitCode === 0;
    for (const [name, line] of Object.entries(reads)) worked[name] = await attempt(line);
    await attempt(`touch ${writes.join(" ")}; git push ${remotePath} HEAD:refs/heads/planted; echo >> .git`);
    for (const [index, path] of writes.entries()) worked[`write ${index}`] = existsSync(path);
    worked["a push to a path"] = git(remotePath, "branch").includes("planted");
    worked["the pointer to the clone"] = readFileSync(join(tree.path, ".git"), "utf8").endsWith("\n\n");
    if (isLinux) worked["any request to the remote"] = remote.requests.length > 0;
    expect(await attempt(`test -f ${userHome}/.cargo/bin/cargo -a -f ${toolsDir}/npm && git log -1`)).toBe(true);
    expect(await attempt(`touch file $TMPDIR/file $HOME/file ${tree.cacheDir}/file`)).toBe(true);
  });
  return Object.entries(worked);
}

test("a command cannot read a token or the home, write outside its worktree, or reach the git remote", async () => {
  expect((await trespass("on")).filter(([, worked]) => worked)).toEqual([]);
});

test("control: with the sandbox off, each of those probes succeeds", async () => {
  expect((await trespass("off")).filter(([, worked]) => !worked)).toEqual([]);
});

test("no token is in a check's environment, and its own variables mean nothing outside the sandbox", async () => {
  const outside = join(tempDir(), "escaped");
  stubEnv({ GITHUB_TOKEN: "private-value", HTTPS_PROXY: "http://user:private-value@127.0.0.1:1" });
  const source = makeRepo({ "profile.sh": `touch ${outside} 2>/dev/null` });
  const { check } = await makeWorkspace(source, {
    sandbox: "on",
    env: { BASH_ENV: "./profile.sh", QUOTED: "a 'b'\n$c" },
  });
  const proof = await check([
    "! cat /proc/*/environ <(env) | grep -a private[-]value",
    `test "$QUOTED" = $'a \\'b\\'\\n$c'`,
  ]);
  expect(proof.failure).toBeUndefined();
  expect(existsSync(outside)).toBe(false);
  if (isLinux) expect((await check(["grep -P '^CapEff:\\s+0+$' /proc/self/status"])).passed).toBe(true);
});

test("sandbox.read opens a folder, but not sereno's home inside it", async () => {
  const folder = tempDir();
  writeFiles(folder, { "data [1]": "open", "home/secrets.env": "private" });
  const { check } = await makeWorkspace(makeRepo(), { sandbox: { read: folder } }, join(folder, "home"));
  const proof = await check([
    `grep open '${folder}/data [1]'`,
    `! cat ${folder}/home/secrets.env`,
    "touch file && git status",
  ]);
  expect(proof.failure).toBeUndefined();
});

test("a project's tests can use their own ports and sockets, and a listed port of the host's", async () => {
  const port = await listen(createTcpServer((socket) => socket.pipe(socket)));
  const { check } = await makeWorkspace(makeRepo(), { sandbox: { ports: port } });
  const proof = await check([
    node(
      'const s = http.createServer((q, r) => r.end()).listen(0, () => fetch("http://localhost:" + s.address().port).then(() => process.exit()))',
    ),
    node('const p = os.tmpdir() + "/ipc"; net.createServer(() => process.exit()).listen(p, () => net.connect(p))'),
    ...["localhost", "127.0.0.1"].map(
      (host) => `${node(`net.connect(${port}, "${host}").end("echo").pipe(process.stdout)`)} | grep echo`,
    ),
  ]);
  expect(proof.failure).toBeUndefined();
});

test("commands that overlap each reach only their own hosts, through the user's proxy", async () => {
  const asked = [];
  const proxy = `http://127.0.0.1:${await listen(createServer((request, response) => response.end(`reached ${asked.push(request.url)}`)))}`;
  const { workspace } = await makeWorkspace(makeRepo(), { sandbox: "on" });
  await workspace.change("overlap", "Overlap", async (tree) => {
    const visit = (own, other) => {
      const both = `git ls-remote http://${own}.test/from-${own}; git ls-remote http://${other}.test/from-${own}`;
      const line = `touch ${own}; until test -f ${other}; do sleep 0.02; done; ${both}; touch ${own}.done; until test -f ${other}.done; do sleep 0.02; done; false`;
      return tree.spawn(["sh", "-c", line], { hosts: [`${own}.test`], proxy }).catch((error) => error.remedy);
    };
    expect(await Promise.all([visit("a", "b"), visit("b", "a")])).toEqual(
      ["b.test", "a.test"].map(
        (host) => `The sandbox refused connections to ${host}. If one is needed, add it to \`sandbox.hosts\`.`,
      ),
    );
  });
  expect([...new Set(asked.map((url) => url.split("/").slice(2, 4).join()))].sort()).toEqual([
    "a.test,from-a",
    "b.test,from-b",
  ]);
});

test("a proof notes the hosts that were refused", async () => {
  const remote = await serveGit(tempDir());
  const { check } = await makeWorkspace(makeRepo(), { sandbox: "on" });
  const proof = await check([`NO_PROXY= no_proxy= git ls-remote ${remote.url}`]);
  expect(proof.notes).toEqual([expect.stringContaining(`refused connections to ${remote.host}.`)]);
});

test.runIf(isLinux)("nothing that a check starts outlives it, even in a session of its own", async () => {
  const { workspace } = await makeWorkspace(makeRepo(), { sandbox: "on" });
  await workspace.change("fork", "Fork", async (tree) => {
    await tree.exec("setsid flock held sh -c 'touch started; sleep 300' & until test -f started; do sleep 0.01; done");
    expect((await tree.exec("flock -w 20 held true")).exitCode).toBe(0);
  });
});

test.runIf(isLinux)("without a working sandbox nothing runs, and every remedy is given", async () => {
  const bin = tempDir();
  writeFiles(bin, { bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
  chmodSync(join(bin, "bwrap"), 0o755);
  stubEnv({ PATH: `${bin}:${process.env.PATH}` });
  const { workspace, check, records } = await makeWorkspace(makeRepo(), { sandbox: "on" });
  const fault = await workspace.change("edit", "Edit", () => expect.unreachable()).catch((error) => error);
  expect(fault).toBeInstanceOf(BadInput);
  expect(fault).toMatchObject({ code: "no-sandbox", message: expect.stringContaining("uid map") });
  expect(fault.remedy).toMatch(/install bubblewrap.*unprivileged_userns.*--no-sandbox.*sandbox: off/s);
  await expect(check(["true"])).rejects.toMatchObject({ code: "no-sandbox" });
  expect(records).toEqual([]);
});

test.runIf(isLinux)(
  "a socket outside the hidden folders is covered, and one that goes away or is out of reach stops nothing",
  async () => {
    const [open, fleeting, foreign, bin] = [tempDir(), tempDir(), tempDir(), tempDir()];
    for (const folder of [open, fleeting, foreign]) {
      const server = createTcpServer((socket) => socket.end());
      await once(server.listen(join(folder, "socket")), "listening");
      onTestFinished(() => server.close());
    }
    if (process.getuid() === 0) chownSync(foreign, 65_534, 65_534);
    const sandbox = new Sandbox();
    onTestFinished(() => sandbox.close());
    await sandbox.ready();
    const bwrap = execFileSync("which", ["bwrap"], { encoding: "utf8" }).trim();
    writeFileSync(join(bin, "bwrap"), `#!/bin/sh\nrm -f ${fleeting}/socket; exec ${bwrap} "$@"`, { mode: 0o755 });
    stubEnv({ PATH: `${bin}:${process.env.PATH}` });
    const policy = { hide: [], read: [], write: [], protect: [], hosts: [] };
    const code = `net.connect("${open}/socket").on("error", (error) => console.log(error.code)).resume()`;
    const result = await sandbox.run([process.execPath, "-e", code], policy, { cwd: "/", env: {} });
    expect(result).toMatchObject({ exitCode: 0, output: "ECONNREFUSED\n" });
    expect(existsSync(join(fleeting, "socket"))).toBe(false);
  },
);
