import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { BadInput, Outage } from "../../../src/base/problem.ts";
import { toolchainFor } from "../../../src/workspace/packages/toolchain.ts";
import { startRegistry } from "../../stand-ins/registry.ts";
import { makeRepo, makeWorkspace, tempDir } from "../fixtures.ts";
import { isolate, json, read, TOOLS } from "./fixtures.ts";

isolate();

/** A registry with a small program under pnpm's name. */
async function registryWithPnpm() {
  const spec = {
    bin: { pnpm: "cli.js" },
    scripts: { postinstall: "exit 1" },
    files: { "cli.js": 'console.log("fetched")' },
  };
  const registry = await startRegistry({ catalogue: { pnpm: { versions: { "9.9.9": spec } } } });
  onTestFinished(() => registry.close());
  vi.stubEnv("npm_config_registry", registry.url);
  return registry;
}

async function toolchain(manifest, toolsDir = tempDir(), files = {}) {
  const reading = read({ "package.json": manifest, ...files });
  await reading;
  return toolchainFor(reading.snapshot, reading.repo, { cacheDir: tempDir(), toolsDir });
}

const versionOf = async ({ path }, command) =>
  (await execa(join(path[0], command), ["--version"], { cwd: tempDir() })).stdout;

test("a named version is fetched with scripts off, by several at once, and then kept", async () => {
  const registry = await registryWithPnpm();
  const toolsDir = tempDir();
  const manifest = { packageManager: "pnpm@9.9.9" };
  const both = await Promise.all([toolchain(manifest, toolsDir), toolchain(manifest, toolsDir)]);
  expect(both[0].path).toEqual(both[1].path);
  expect(readdirSync(toolsDir)).toEqual([
    expect.stringMatching(/^bin-\w+$/),
    expect.stringMatching(/^pnpm-9-9-9-\w+$/),
  ]);
  registry.faults.add({ on: "*", fault: "down" });
  expect(await versionOf(await toolchain(manifest, toolsDir), "pnpm")).toBe("fetched");
});

test("a version that cannot be had is bad input, unless the registry is down", async () => {
  const registry = await registryWithPnpm();
  const toolsDir = tempDir();
  const failure = (packageManager) => toolchain({ packageManager }, toolsDir).catch((error) => error);
  const wrongHash = `pnpm@9.9.9+sha512.${createHash("sha512").digest("hex")}`;
  const errors = await Promise.all(["pnpm@9.9.8", wrongHash, "pnpm@https://example.com/a.tgz"].map(failure));
  expect(errors).toEqual(errors.map(() => expect.any(BadInput)));
  expect(errors.map(({ message }) => message).join()).toMatch(/needs pnpm@9\.9\.8.*the hash.*a number or a range/s);
  registry.faults.add({ on: "*", fault: { status: 503 } });
  expect(await failure("pnpm@9.9.9")).toBeInstanceOf(Outage);
  expect(readdirSync(toolsDir)).toEqual([]);
});

test.each([
  ["pnpm", { devEngines: { packageManager: { name: "pnpm", version: "^12" } } }, {}, /^12\./],
  ["yarn", {}, { "yarn.lock": "" }, /^1\./],
  ["yarn", {}, { "yarn.lock": "__metadata:\n  version: 8\n" }, /^4\./],
])("the %s on PATH that fits %j %j is used", async (command, manifest, files, version) => {
  await registryWithPnpm();
  expect(await versionOf(await toolchain(manifest, tempDir(), files), command)).toMatch(version);
});

test("checks in the sandbox find the Yarn that the repository holds", async () => {
  await registryWithPnpm();
  const source = makeRepo({
    "package.json": json({ name: "project", scripts: { test: "node -e 0" } }),
    ".yarnrc.yml": "yarnPath: ./.yarn/releases/own.cjs\n",
    ".yarn/releases/own.cjs": `${readFileSync(TOOLS.berry.file, "utf8")}\n// The repository's own copy.\n`,
  });
  const { check } = await makeWorkspace(source, { sandbox: "on" });
  const isOwn = 'grep -q "own copy" "$(grep -o "/[^ ]*cli.cjs" "$(command -v yarn)")"';
  expect((await check(["yarn test", isOwn])).failure).toBeUndefined();
});
