import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BadInput } from "../../src/base/problem.ts";
import { failingLines } from "../../src/workspace/failure.ts";
import { chooseNode, namedNode } from "../../src/workspace/node-version.ts";
import { makeRepo, makeWorkspace, stubEnv, tempDir, writeFiles } from "./fixtures.ts";

test("runs setup, then the checks as far as the first failure, recording each twice", async () => {
  const checks = ["test -f made", { run: "echo why > /dev/stderr; exit 2", resource: "database" }, "never"];
  const { check, records, held, start, logDir } = await makeWorkspace(makeRepo(), { setup: "touch made", checks });
  const proof = await check();
  expect(proof).toMatchObject({ commit: start.commit, passed: false, notes: [] });
  expect(proof.planned).toEqual([checks[0], checks[1].run, "never"]);
  expect(proof.failure).toEqual({ stage: "check", command: checks[1].run, lines: "why" });
  expect(records.map(({ stage, exitCode, log }) => `${stage} ${exitCode} ${log}`)).toEqual([
    "setup null verify-1.log",
    "setup 0 verify-1.log",
    "check null verify-2.log",
    "check 0 verify-2.log",
    "check null verify-3.log",
    "check 2 verify-3.log",
  ]);
  expect(proof.checks).toEqual(records.filter(({ exitCode }) => exitCode !== null));
  expect(readFileSync(join(logDir, "verify-3.log"), "utf8")).toBe("why\n");
  expect(held).toEqual(["database"]);
});

test("a failed setup and a killed check are failures, and a missing copy is bad input", async () => {
  const source = makeRepo();
  expect((await (await makeWorkspace(source, { setup: "false" })).check(["true"])).failure).toMatchObject({
    stage: "setup",
  });
  expect((await (await makeWorkspace(source)).check(["kill -9 $$"])).checks).toMatchObject([{ exitCode: 137 }]);
  await expect((await makeWorkspace(source, { copy: ".env" })).check(["true"])).rejects.toBeInstanceOf(BadInput);
});

test("sees exactly the commit, whatever an earlier change or check left behind", async () => {
  const source = makeRepo({ "a.txt": "one\n", ".gitignore": "ignored" });
  writeFiles(source, { "a.txt": "uncommitted\n" });
  const { workspace, check } = await makeWorkspace(source, { copy: "a.txt" });
  const change = await workspace.change("edit", "Edit", (tree) =>
    tree.spawn(["sh", "-c", "echo two > a.txt; touch ignored new"]),
  );
  const spoil = "echo spoilt > a.txt; touch ignored";
  expect((await check(["grep -x one a.txt", "test ! -e ignored -a ! -e new", spoil])).passed).toBe(true);
  expect(await check(["grep -x two a.txt", "test ! -e ignored", spoil], change.commit)).toMatchObject({
    passed: true,
    commit: change.commit,
  });
});

test("commands run in the project's folder with the allow-listed environment", async () => {
  stubEnv({ DATABASE_PASSWORD: "private", NODE_EXTRA_CA_CERTS: "/dev/null" });
  const { workspace, check } = await makeWorkspace(makeRepo({ "app/here": "" }), {
    folder: "app",
    env: { MODE: "test" },
  });
  expect((await check(["test -f here"])).passed).toBe(true);
  await workspace.change("look", "Look", async (tree) => {
    const env = JSON.parse(
      (await tree.spawn(["node", "-p", "JSON.stringify(process.env)"], { env: { EXTRA: "1" } })).output.replace(
        /^[^{]*/,
        "",
      ),
    );
    expect(env).toMatchObject({
      CI: "true",
      MODE: "test",
      EXTRA: "1",
      NODE_EXTRA_CA_CERTS: "/dev/null",
      HOME: join(env.TMPDIR, "home"),
    });
    expect(env).not.toHaveProperty("DATABASE_PASSWORD");
  });
});

function installNodes(...folders) {
  const home = tempDir();
  for (const folder of folders) {
    writeFiles(home, { [`${folder}/bin/node`]: `#!/bin/sh\necho ${folder}` });
    chmodSync(join(home, folder, "bin/node"), 0o755);
  }
  const managers = ["NVM_DIR", "FNM_DIR", "MISE_DATA_DIR", "ASDF_DATA_DIR", "VOLTA_HOME", "XDG_DATA_HOME"];
  stubEnv({ HOME: home, ...Object.fromEntries(managers.map((name) => [name, undefined])) });
  return home;
}

test("the project's Node is used in the sandbox, and a missing one is noted", async () => {
  installNodes(".nvm/versions/node/v14.2.0");
  const found = await makeWorkspace(makeRepo({ ".nvmrc": "14\n" }), { sandbox: "on" });
  expect(await found.check(["node | grep v14.2.0"])).toMatchObject({ passed: true, notes: [] });
  const missing = await makeWorkspace(makeRepo({ ".nvmrc": "12\n" }));
  expect(await missing.check([`node -v | grep -F ${process.version}`])).toMatchObject({
    passed: true,
    notes: [`.nvmrc names Node 12, which is not installed, so Node ${process.versions.node} was used.`],
  });
});

test.each([
  [{ ".nvmrc": "\ufeffv14\r\n" }, ".nvm/versions/node/v14.10.0"],
  [{ ".nvmrc": "# pinned\nlts/gallium" }, ".asdf/installs/nodejs/16.1.0"],
  [{ ".node-version": "14.9" }, ".local/share/fnm/node-versions/v14.9.0/installation"],
  [{ ".tool-versions": "python 3.12\nnodejs 16.1.0\n" }, ".asdf/installs/nodejs/16.1.0"],
  [{ "mise.toml": '[tools]\nnode = { version = "18" }' }, ".local/share/mise/installs/node/18.0.0"],
  [{ ".nvmrc": "14", "app/.nvmrc": "10.x" }, ".volta/tools/image/node/10.0.0"],
])("%j chooses %s", async (files, folder) => {
  const home = installNodes(
    folder,
    ".nvm/versions/node/v14.10.0",
    ".nvm/versions/node/v14.8.0",
    ".nvm/versions/node/v140.0.0",
  );
  const snapshot = { read: async (path) => files[path] && Buffer.from(files[path]) };
  expect(await chooseNode(snapshot, "app/")).toEqual({ bin: join(home, folder, "bin") });
});

test.each([
  ["v20.11.1", "20.11.1"],
  ["20.x", "20"],
  ["lts/Iron", "20"],
  ["lts/*", undefined],
  ["lts-latest", undefined],
  ["system", undefined],
])("%s names Node %s", async (text, expected) => {
  const snapshot = { read: async (path) => (path === ".nvmrc" ? Buffer.from(text) : undefined) };
  expect(await namedNode(snapshot, ".")).toBe(expected);
});

test("the failing lines are the cause, not the noise after it", () => {
  const passing = Array.from({ length: 80 }, (_, n) => `ok ${n} - handles an error`).join("\n");
  const output = `> notes@1.0.0 test\n${passing}\n\u001b[31mnot ok 81 - sorts\u001b[0m\n  expected: 1\n  actual: 2\n${passing}\n# fail 1\nnpm error A complete log of this run can be found in: x\n`;
  const lines = failingLines(output);
  expect(lines).toMatch(/^not ok 81 - sorts\n {2}expected: 1\n {2}actual: 2\n….*# fail 1$/s);
  expect(lines.split("\n").length).toBeLessThan(15);
  expect(failingLines("x".repeat(100_000)).length).toBeLessThanOrEqual(300);
});
