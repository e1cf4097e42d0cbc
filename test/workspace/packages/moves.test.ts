import { readFileSync, renameSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PUBLIC_REGISTRY } from "../../../src/workspace/packages/npmrc.ts";
import { commit, listen, writeFiles } from "../fixtures.ts";
import { isolate, json, makeProject, open, SANDBOX, TOOLS, to, versions } from "./fixtures.ts";

isolate();

const THREE = versions("1.0.0", "1.1.0", "1.2.0");
const needing = (dependencies) => versions(["1.0.0", { dependencies }]);

test.each([
  ["pnpm12", "pnpm-workspace.yaml"],
  ["berry", ".yarnrc.yml"],
  ["bun", "package.json"],
])("%s moves catalog entries in %s, and leaves the references", async (name, file) => {
  const yaml = "catalog: { a: 1.0.0 } # shared\ncatalogs:\n  next:\n    b: '>=1.0.0'\n";
  const inManifest = { workspaces: { packages: [], catalog: { a: "1.0.0" }, catalogs: { next: { b: ">=1.0.0" } } } };
  const manifest = { dependencies: { a: "catalog:", b: "catalog:next" }, ...(name === "bun" && inManifest) };
  const options = { berry: { yarnrc: yaml }, bun: {} }[name] ?? { files: { [file]: yaml } };
  const made = await makeProject(name, { a: THREE, b: THREE }, manifest, options);
  const { project, move, check } = await open(made);
  expect(project.dependencies).toMatchObject([{ range: "1.0.0", locked: "1.0.0" }, { range: ">=1.0.0" }]);

  const { result, change, text, locked } = await move(to("a", "1.1.0"), to("b", "1.1.0"));
  expect(result.lines).toBeUndefined();
  expect(locked).toEqual(["a@1.1.0", "b@1.1.0"]);
  expect(change.files.sort()).toEqual([file, TOOLS[name].lockfile].sort());
  expect(await text(file)).toBe(readFileSync(join(made.root, file), "utf8").replaceAll("1.0.0", "1.1.0"));
  expect((await check(["true"], change.commit)).failure).toBeUndefined();
});

test.each(["npm", "pnpm12"])("%s leaves an override written as $a", async (name) => {
  const manifest = { dependencies: { a: "^1.0.0" }, ...(name === "npm" && { overrides: { a: "$a" } }) };
  const files = name === "npm" ? {} : { "pnpm-workspace.yaml": "overrides:\n  a: $a\n" };
  const made = await makeProject(name, { a: THREE }, manifest, { files });
  const { move, check } = await open(made);
  const { change, text } = await move(to("a", "1.1.0"));
  expect(await text("package.json")).toBe(
    readFileSync(join(made.root, "package.json"), "utf8").replace("^1.0", "^1.1"),
  );
  expect((await check(["true"], change.commit)).failure).toBeUndefined();
});

test("a move that cannot be made says why and changes nothing", async () => {
  const catalogue = {
    a: needing({ t: "^1.0.0", u: "1.0.0" }),
    host: versions("1.0.0", "2.0.0"),
    plugin: versions(["1.0.0", { peerDependencies: { host: "^1.0.0" } }]),
    t: THREE,
    u: THREE,
  };
  const manifest = { dependencies: { a: ">=1 <2", host: "^1.0.0", plugin: "^1.0.0" }, overrides: { t: "1.0.0" } };
  const { move } = await open(await makeProject("npm", catalogue, manifest));
  for (const [asked, reason] of [
    [to("t", "1.1.0", { transitive: true }), 'overrides.t is "1.0.0", which rules out 1.1.0'],
    [to("u", "1.1.0", { transitive: true }), "Nothing that has u locked at 1.0.0 allows 1.1.0"],
    [to("a", "2.0.0"), "rules out 2.0.0"],
    [to("host", "2.0.0"), "plugin"],
  ]) {
    expect(await move(asked)).toMatchObject({
      result: { ok: false, lines: expect.stringContaining(reason) },
      change: undefined,
    });
  }
});

test("a transitive move that pnpm does not make is caught in the lockfile", async () => {
  const made = await makeProject("pnpm12", { a: needing({ t: "1.0.0" }), t: THREE }, { dependencies: { a: "1.0.0" } });
  const { result, change } = await (await open(made)).move(to("t", "1.1.0", { transitive: true }));
  expect(result).toMatchObject({ ok: false, lines: "t was to move from 1.0.0 to 1.1.0, but the lockfile has 1.0.0." });
  expect(change).toBeUndefined();
});

test.each([1, 2])(
  "npm's format %i stays as it is, in a nameless project's shrinkwrap in a subfolder",
  async (format) => {
    const prepare = (root) => renameSync(join(root, "package-lock.json"), join(root, "npm-shrinkwrap.json"));
    const catalogue = { a: needing({ t: "^1.0.0" }), lib: THREE, t: THREE };
    const manifest = { name: undefined, dependencies: { a: "1.0.0", old: "npm:lib@~1.0.0" } };
    const options = { folder: "web", flags: [`--lockfile-version=${format}`], prepare };
    const made = await makeProject("npm", catalogue, manifest, options);
    const { move, check } = await open(made, { folder: "web" });
    const { result, change, text, locked } = await move(to("lib", "1.1.0"), to("t", "1.1.0", { transitive: true }));
    expect(result.lines).toBeUndefined();
    expect(locked).toEqual(["a@1.0.0", "lib@1.1.0", "t@1.1.0"]);
    expect(change.files).toEqual(["web/npm-shrinkwrap.json", "web/package.json"]);
    expect(JSON.parse(await text("web/npm-shrinkwrap.json"))).toMatchObject({ name: "web", lockfileVersion: format });
    expect((await check(["test -d node_modules/old"], change.commit)).failure).toBeUndefined();
  },
);

test.each(["npm", "berry", "bun"])("%s adds no lockfile to a project that has none", async (name) => {
  const manifest = { dependencies: { a: "~1.0.0" }, scripts: { postinstall: "true" } };
  const { move, workspace } = await open(await makeProject(name, { a: THREE }, manifest, { locked: false }));
  const { change } = await move(to("a", "1.1.0"));
  expect(change.files).toEqual(["package.json"]);
  const script = `${name === "berry" ? "yarn " : ""}node -p 'require("a").version' > version.txt`;
  const next = await workspace.change("use", "Use", (tree) => tree.exec(script), { from: change });
  expect(next.files).toEqual(["package.json", "version.txt"]);
});

test.each(["pnpm10", "pnpm12"])("%s's pnpmfile shapes the lockfile, and never sees a token", async (name) => {
  const pnpmfile = `if (Object.values(process.env).includes("private-" + "token")) throw new Error("saw the token");
    exports.hooks = { readPackage: (pkg) => (pkg.name === "a" ? { ...pkg, dependencies: { added: "1" } } : pkg) };`;
  const catalogue = { a: { ...THREE, token: "private-token" }, added: versions("1.0.0") };
  const made = await makeProject(
    name,
    catalogue,
    { dependencies: { a: "^1.0.0" } },
    { files: { ".pnpmfile.cjs": pnpmfile } },
  );
  writeFiles(process.env.HOME, { ".npmrc": `${made.registry.url.slice("http:".length)}:_authToken=private-token` });
  const { move, check } = await open(made, SANDBOX);
  const { result, change, text, locked } = await move(to("a", "1.1.0"));
  expect(result.lines).toBeUndefined();
  expect(locked).toEqual(["a@1.1.0", "added@1.0.0"]);
  expect(await text("pnpm-lock.yaml")).toContain("pnpmfileChecksum");
  expect((await check(["true"], change.commit)).failure).toBeUndefined();
});

test("npm runs the scripts of dependencies, workspaces and the root once each, in that order", async () => {
  const note = (word) => `echo ${word} >> "$INIT_CWD/order.txt"`;
  const catalogue = { a: versions(["1.0.0", { scripts: { install: note("dependency") } }]) };
  const scripts = { postinstall: note("postinstall"), prepare: note("prepare"), postprepare: note("postprepare") };
  const files = { "member/package.json": json({ name: "member", scripts: { postinstall: note("member") } }) };
  const made = await makeProject(
    "npm",
    catalogue,
    { workspaces: ["member"], scripts, dependencies: { a: "1" } },
    { files },
  );
  const { workspace, show } = await open(made, SANDBOX);
  const change = await workspace.change("list", "List", (tree) => tree.exec("xargs < order.txt > seen.txt"));
  expect(await show(change, "seen.txt")).toBe("dependency member postinstall prepare postprepare\n");
});

test("an install with no scripts is one command, and is frozen for as long as there is a lockfile", async () => {
  const { check, workspace } = await open(await makeProject("npm", { a: THREE }, { dependencies: { a: "1.0.0" } }));
  expect((await check(["true"])).checks.map(({ command }) => command)).toEqual(["npm ci --ignore-scripts", "true"]);
  const manifest = json({ dependencies: { a: "1.1.0" } });
  const stale = await workspace.change("edit", "Edit", (tree) => tree.write("package.json", manifest));
  expect((await check(["true"], stale.commit)).failure).toMatchObject({ stage: "setup" });
  const unlock = (tree) => rmSync(join(tree.path, "package-lock.json"));
  const unlocked = await workspace.change("unlock", "Unlock", unlock, { from: stale });
  expect((await check(["true"], unlocked.commit)).failure).toBeUndefined();
});

test("a lockfile with no addresses keeps none, and its second install asks the registry nothing", async () => {
  const flags = ["--omit-lockfile-registry-resolved"];
  const made = await makeProject("npm", { "@scope/a": THREE }, { dependencies: { "@scope/a": "1.0.0" } }, { flags });
  const { move, check } = await open(made);
  const { change, text } = await move(to("@scope/a", "1.1.0"));
  expect(await text("package-lock.json")).not.toContain("resolved");
  await check(["true"], change.commit);
  made.registry.faults.add({ on: "*", fault: "down" });
  const checks = ["test -d node_modules/@scope/a", "git diff --exit-code"];
  expect((await check(checks, change.commit)).failure).toBeUndefined();
});

test("a lockfile with the public registry's addresses does not get the mirror's", async () => {
  const prepare = (root, { url }) => {
    const lock = readFileSync(join(root, "package-lock.json"), "utf8");
    writeFiles(root, { "package-lock.json": lock.replaceAll(url, PUBLIC_REGISTRY) });
  };
  const made = await makeProject("npm", { a: THREE }, { dependencies: { a: "1.0.0" } }, { prepare });
  const { text } = await (await open(made)).move(to("a", "1.1.0"));
  expect(await text("package-lock.json")).toContain(`"${PUBLIC_REGISTRY}a/-/a-1.1.0.tgz"`);
});

/** A proxy that takes every request to the registry on `port`. */
async function startProxy(port) {
  const asked = [];
  const server = createServer((incoming, answer) => {
    const { host, pathname: path } = new URL(incoming.url);
    asked.push(host);
    const outgoing = request({ host: "127.0.0.1", port, path, headers: incoming.headers }, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(outgoing);
  });
  server.on("connect", (incoming, client) => {
    asked.push(incoming.url.replace(/:80$/, ""));
    const upstream = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("error", () => upstream.destroy())
      .pipe(upstream.on("error", () => client.destroy()))
      .pipe(client);
  });
  return { asked, url: `http://127.0.0.1:${await listen(server)}` };
}

test.each(["npm", "pnpm12", "berry", "bun"])("%s reaches a registry through the proxy in .npmrc", async (name) => {
  const made = await makeProject(name, { a: THREE }, { dependencies: { a: "^1.0.0" } });
  const port = Number(new URL(made.registry.url).port);
  const proxy = await startProxy(port);
  commit(made.source, { ".npmrc": `proxy=${proxy.url}\nhttps-proxy=${proxy.url}\n` });
  // Only the proxy knows this name. The tarballs keep their loopback address.
  vi.stubEnv("npm_config_registry", "http://registry.invalid/");
  const { result } = await (await open(made, { sandbox: { hosts: `127.0.0.1:${port}` } })).move(to("a", "1.1.0"));
  expect(result.lines).toBeUndefined();
  expect(proxy.asked).toContain("registry.invalid");
});
