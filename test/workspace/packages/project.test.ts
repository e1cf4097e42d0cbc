import { describe, expect, test } from "vitest";
import { BadInput } from "../../../src/base/problem.ts";
import { DAY } from "../../../src/base/time.ts";
import { toolchainFor } from "../../../src/workspace/packages/toolchain.ts";
import { tempDir } from "../fixtures.ts";
import { isolate, lockedIn, read } from "./fixtures.ts";

isolate();

const PNPM_LOCK = "lockfileVersion: '9.0'\n";
const BERRY_LOCK = "__metadata:\n  version: 8\n";

test("a repository of another ecosystem has no project", async () => {
  expect(await read({ "go.mod": "", "docs/package.json": {} })).toBeUndefined();
});

test.each([
  ["npm", {}, {}],
  ["pnpm", {}, { "pnpm-lock.yaml": PNPM_LOCK }],
  ["pnpm", { devEngines: { packageManager: { name: "pnpm", version: "^10" } } }, {}],
  ["npm", { packageManager: "npm@11.0.0" }, { "pnpm-lock.yaml": PNPM_LOCK, "package-lock.json": { packages: {} } }],
  ["yarn", {}, { "yarn.lock": "" }],
  ["berry", {}, { "yarn.lock": BERRY_LOCK }],
  ["berry", { packageManager: "yarn@4.1.0" }, {}],
  ["bun", {}, { "bun.lock": '{"workspaces": {},}', "yarn.lock": "" }],
])("it is %s with %j and %j", async (manager, manifest, files) => {
  expect(await read({ "package.json": manifest, ...files })).toMatchObject({ manager });
});

test("workspace links are left out, and git and path dependencies are listed apart", async () => {
  const project = await read({
    "package.json": {
      workspaces: ["./packages/*/", "!packages/off"],
      dependencies: { one: "^1.0.0", two: "workspace:*", forked: "owner/repo" },
    },
    "packages/one/package.json": { name: "one", version: "1.2.0", optionalDependencies: { a: "latest" } },
    "packages/off/package.json": "not read",
    "packages/one/fixture/package.json": "not read",
  });
  expect(project.dependencies).toEqual([
    { key: "a", name: "a", range: "latest", kind: "optional", manifest: "packages/one/package.json" },
  ]);
  expect(project.unmanaged).toEqual([{ name: "forked", spec: "owner/repo" }]);
});

test.each([
  [{ overrides: { a: "$a", "b@1": { ".": "1.0.0", "@s/c": "2.0.0" }, d: "npm:e@3" } }, {}],
  [{ resolutions: { "**/b": "1.0.0", "@s/p/@s/c": "2.0.0", "p@npm:1/d": "npm:e@3" } }, { "yarn.lock": "" }],
  [
    { pnpm: { overrides: { "b@>0.5": "1.0.0", "p@1>@s/c": "2.0.0", gone: "-", d: "npm:e@3" } } },
    { "pnpm-lock.yaml": PNPM_LOCK },
  ],
])("overrides are listed by real name: %j", async (manifest, files) => {
  expect((await read({ "package.json": manifest, ...files })).overrides).toEqual([
    { name: "b", range: "1.0.0" },
    { name: "@s/c", range: "2.0.0" },
    { name: "e", range: "3" },
  ]);
});

test.each([
  { ".npmrc": "min-release-age=7" },
  { "pnpm-workspace.yaml": "minimumReleaseAge: 10080" },
  { ".yarnrc.yml": "npmMinimalAgeGate: 7d" },
  { "bunfig.toml": "[install]\nminimumReleaseAge = 604800", "bun.lock": { workspaces: {} } },
])("the manager's own age limit is read from %j", async (files) => {
  expect((await read({ "package.json": {}, ...files })).minimumAgeMs).toBe(7 * DAY);
});

test("pnpm 8's lockfile, and pnpm 12's with a document about itself, are read", async () => {
  const manifest = { dependencies: { a: "^1.0.0" } };
  const old = `lockfileVersion: '6.0'
dependencies: { a: { specifier: ^1.0.0, version: 1.0.0(t@2.0.0) } }
packages: { /a@1.0.0(t@2.0.0): { dependencies: { t: 2.0.0 } }, /t@2.0.0: {} }`;
  const latest = `---\n${PNPM_LOCK}snapshots: { pnpm@12.0.0: {} }\n---\n${PNPM_LOCK}
importers: { .: { dependencies: { a: { specifier: ^1.0.0, version: 1.0.0(t@2.0.0) } } } }
snapshots: { a@1.0.0(t@2.0.0): { dependencies: { t: 2.0.0 } }, t@2.0.0: {} }`;
  for (const lock of [old, latest]) {
    const project = await read({ "package.json": manifest, "pnpm-lock.yaml": lock });
    expect(lockedIn(project)).toEqual(["a@1.0.0", "t@2.0.0"]);
    expect(project.dependencies[0].locked).toBe("1.0.0");
    expect(project.locked[0].needs).toEqual([{ name: "t", version: "2.0.0" }]);
  }
});

test("Berry's npm:latest is a tag", async () => {
  const lock = `${BERRY_LOCK}"a@npm:latest":\n  version: 1.0.0\n  resolution: "a@npm:1.0.0"\n`;
  expect(lockedIn(await read({ "package.json": {}, "yarn.lock": lock }))).toEqual(["a@1.0.0"]);
});

test("a fingerprint changes when an entry is rewritten at the same version", async () => {
  const fingerprint = async (entry) => {
    const packages = { "node_modules/n": { version: "1.0.0", ...entry } };
    return (await read({ "package.json": {}, "package-lock.json": { packages } })).locked[0].fingerprint;
  };
  expect(await fingerprint({ libc: ["musl"] })).toBe(await fingerprint({ libc: ["musl"] }));
  expect(await fingerprint({ libc: ["musl"] })).not.toBe(await fingerprint({}));
});

test.each([
  ["web/package.json:3: this is not valid JSON", { "package.json": '{\n"name": "a",\n}' }],
  ["web/package.json:3: dependencies.a must be text", { "package.json": { dependencies: { a: 1 } } }],
  ["web/package.json:1: it must be a map", { "package.json": "[]" }],
  ['"deno" is not one', { "package.json": { packageManager: "deno@2.0.0" } }],
  ["web/package-lock.json:2:", { "package-lock.json": "{\n<<<<<<< HEAD\n}" }],
  ["web/package-lock.json:1:", { "package-lock.json": "" }],
  ["web/pnpm-lock.yaml:3:", { "pnpm-lock.yaml": `${PNPM_LOCK}a: b\n  c: d\n` }],
  ["web/pnpm-workspace.yaml:2:", { "pnpm-workspace.yaml": "packages:\n\t- a\n" }],
  ["web/yarn.lock:2: a merge conflict", { "yarn.lock": "# yarn lockfile v1\n<<<<<<< HEAD\n" }],
  ["web/bun.lockb is Bun's old binary", { "bun.lockb": "" }],
  ["web/.npmrc: registry is not an http", { ".npmrc": "registry=example.com" }],
])("bad input says %s", async (message, files) => {
  const inFolder = Object.entries({ "package.json": {}, ...files }).map(([file, text]) => [`web/${file}`, text]);
  const error = await read(Object.fromEntries(inFolder), { folder: "web" }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BadInput);
  expect(error.message).toContain(message);
});

test("a folder that is one workspace of a larger project is refused", async () => {
  const files = {
    "package.json": { workspaces: ["apps/*"] },
    "package-lock.json": { packages: {} },
    "apps/web/package.json": {},
    "docs/package.json": {},
  };
  await expect(read(files, { folder: "apps/web" })).rejects.toThrow("apps/web is a workspace");
  expect(await read(files, { folder: "docs" })).toMatchObject({ lockfile: undefined });
});

describe("default checks", () => {
  test.each([
    [
      { test: "t", build: "b", "type-check": "c", lint: "l", start: "s" },
      {},
      "npm run lint,npm run type-check,npm run build,npm test",
    ],
    [{ test: 'echo "Error: no test specified" && exit 1' }, {}, ""],
    [{ test: "t" }, { "bun.lockb": "" }, "bun run test"],
  ])("%j", async (scripts, files, expected) => {
    const reading = read({ "package.json": { scripts }, ...files });
    await reading.catch(() => {});
    const { checks } = await toolchainFor(reading.snapshot, reading.repo, { cacheDir: tempDir(), toolsDir: tempDir() });
    expect(checks.join()).toBe(expected);
  });
});
