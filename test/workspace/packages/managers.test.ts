import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Outage } from "../../../src/base/problem.ts";
import { tempDir } from "../fixtures.ts";
import { EVERY, isolate, json, lock, makeProject, open, SANDBOX, TOOLS, to, versions, YOUNG } from "./fixtures.ts";

isolate();

const THREE = versions("1.0.0", "1.1.0", "1.2.0");
const needs = (dependencies, more = {}) => ({ dependencies, ...more });
const asPeopleSave = (text) => `\ufeff${text.trimEnd().replaceAll("  ", "\t").replaceAll("\n", "\r\n")}`;

describe.each(EVERY)("%s", (name) => {
  const { lockfile, command } = TOOLS[name];

  test("moves direct, aliased and transitive packages across a workspace, and a frozen install passes", async () => {
    const catalogue = {
      a: versions(
        ["1.0.0", needs({ t: "^1.0.0", u: "^1.0.0" })],
        ["1.1.0", needs({ t: "^1.0.0", u: "^1.0.0" })],
        "1.2.0",
      ),
      "@scope/b": THREE,
      lib: THREE,
      wide: THREE,
      still: THREE,
      t: THREE,
      u: THREE,
    };
    const root = (a, lib) => ({
      workspaces: ["packages/*"],
      scripts: { test: "node test.cjs" },
      dependencies: { a, old: `npm:lib@${lib}`, still: "^1.0.0", wide: "1.0.0 - 1.9.0" },
    });
    const member = (a, b) =>
      json({ name: "member", version: "1.0.0", dependencies: { a }, devDependencies: { "@scope/b": b } });
    const files = {
      "packages/member/package.json": member("~1.0.0", ">=1.0.0"),
      "test.cjs": 'process.exit(["a", "old", "wide"].every((name) => require(name).version === "1.1.0") ? 0 : 1);',
      ...(command === "pnpm" && { "pnpm-workspace.yaml": "packages:\n  - packages/*\n" }),
    };
    const made = await makeProject(name, catalogue, root("^1.0.0", "^1.0.0"), { files });
    const { project, move, check } = await open(made, SANDBOX);
    expect(project.dependencies.map(({ key, name, locked }) => `${key} ${name} ${locked}`)).toEqual(
      ["a a", "old lib", "still still", "wide wide", "a a", "@scope/b @scope/b"].map((pair) => `${pair} 1.0.0`),
    );
    expect(project.locked.find((pkg) => pkg.name === "a").needs).toMatchObject([{ name: "t" }, { name: "u" }]);

    const direct = ["a", "@scope/b", "lib", "wide"].map((pkg) => to(pkg, "1.1.0"));
    const { result, change, text, locked } = await move(...direct, to("t", "1.1.0", { transitive: true }));

    expect(result.lines).toBeUndefined();
    expect(locked).toEqual([
      "@scope/b@1.1.0",
      "a@1.1.0",
      "lib@1.1.0",
      "still@1.0.0",
      "t@1.1.0",
      "u@1.0.0",
      "wide@1.1.0",
    ]);
    expect(change.files.sort()).toEqual([lockfile, "package.json", "packages/member/package.json"].sort());
    expect(JSON.parse(await text("package.json")).dependencies).toEqual(root("^1.1.0", "^1.1.0").dependencies);
    expect(await text("packages/member/package.json")).toBe(member("~1.1.0", ">=1.1.0"));
    expect(made.registry.requests.filter(({ path }) => path.startsWith("/old"))).toEqual([]);
    expect(await check(undefined, change.commit)).toMatchObject({
      passed: true,
      planned: [expect.stringMatching(/ test$/)],
    });

    // The owner's next install finds nothing to change.
    const copy = tempDir();
    cpSync(made.root, copy, { recursive: true });
    for (const file of change.files) writeFileSync(join(copy, file), await text(file));
    await lock(name, copy);
    expect(readFileSync(join(copy, lockfile), "utf8")).toBe(await text(lockfile));
  });

  test("moves an override with its dependency, and keeps both files as they were saved", async () => {
    const field = { npm: "overrides", bun: "overrides", yarn: "resolutions", berry: "resolutions" }[name];
    const manifest = { dependencies: { a: "^1.0.0" }, ...(field && { [field]: { a: "^1.0.0" } }) };
    const files = field ? {} : { "pnpm-workspace.yaml": "# Why\r\noverrides:\r\n  a: '^1.0.0' # pinned\r\n" };
    const prepare = (root) => {
      const resave = (file, change) => writeFileSync(join(root, file), change(readFileSync(join(root, file), "utf8")));
      resave("package.json", asPeopleSave);
      resave(lockfile, name === "npm" ? asPeopleSave : (text) => text.replaceAll("\n", "\r\n"));
    };
    const made = await makeProject(name, { a: THREE }, manifest, { files, prepare });
    const { move, check } = await open(made);
    const { result, change, text, locked } = await move(to("a", "1.1.0"));

    expect(result.lines).toBeUndefined();
    expect(locked).toEqual(["a@1.1.0"]);
    const was = (file) => readFileSync(join(made.root, file), "utf8");
    for (const file of ["package.json", ...Object.keys(files)]) {
      expect(await text(file)).toBe(was(file).replaceAll("^1.0.0", "^1.1.0"));
    }
    const withoutHashes = (lines) => lines.replace(/#[0-9a-f]{40}|sha512-[\w+/=]+|checksum: \S+/g, "");
    expect(withoutHashes(await text(lockfile))).toBe(withoutHashes(was(lockfile)).replace(/1\.0\.0/g, "1.1.0"));
    expect(await check(["true"], change.commit)).toMatchObject({ passed: true });
  });

  test.skipIf(name === "yarn")(
    "drags in nothing young, unless the move is urgent or it was locked already",
    async () => {
      const catalogue = {
        a: versions(
          "1.0.0",
          ["1.1.0", needs({ fresh: "^1.0.0", kept: "^1.0.0" })],
          ["1.2.0", needs({ fresh: "^1.1.0" })],
        ),
        fresh: versions("1.0.0", ["1.1.0", YOUNG]),
        fix: versions("1.0.0", ["1.0.1", YOUNG]),
        kept: versions("1.0.0"),
      };
      const made = await makeProject(name, catalogue, { dependencies: { a: "^1.0.0", fix: "^1.0.0", kept: "^1.0.0" } });
      made.registry.setPackage("kept", versions(["1.0.0", YOUNG]));
      const { move, check } = await open(made);

      const { result, locked, change } = await move(to("a", "1.1.0"), to("fix", "1.0.1", { urgent: true }));
      expect(result.lines).toBeUndefined();
      expect(locked).toEqual(["a@1.1.0", "fix@1.0.1", "fresh@1.0.0", "kept@1.0.0"]);
      expect(change.files.sort()).toEqual([lockfile, "package.json"].sort());
      expect(await check(["true"], change.commit)).toMatchObject({ passed: true });

      const refused = await move(to("a", "1.2.0"));
      expect(refused.result).toMatchObject({ ok: false, lines: expect.stringContaining("fresh") });
      expect(refused.change).toBeUndefined();
    },
  );

  test("downloads a private package with a token that its install script cannot find", async () => {
    const token = "private-registry-token";
    const spy = `const fs = require("fs");
      const seen = require("child_process").execSync(
        "cat /proc/*/environ 2>/dev/null; grep -rsh private-registry-toke[n] $HOME $TMPDIR $npm_config_cache/.. " +
        (process.env.INIT_CWD ?? "") + "; true", { encoding: "utf8" });
      fs.writeFileSync("built.json", JSON.stringify({ sawToken: /private-registry-toke[n]/.test(seen) }));`;
    const spec = { scripts: { postinstall: "node spy.js" }, files: { "spy.js": spy } };
    const manifest = {
      dependencies: { "@corp/secret": "^1.0.0" },
      scripts: { postinstall: "echo root >> ran.txt" },
      trustedDependencies: ["@corp/secret"],
      dependenciesMeta: { "@corp/secret": { built: true } },
    };
    const allowed = {
      pnpm10: "onlyBuiltDependencies: ['@corp/secret']\n",
      pnpm12: "allowBuilds: { '@corp/secret': true }\n",
    };
    const files = allowed[name] ? { "pnpm-workspace.yaml": allowed[name] } : {};
    // The default registry has nothing, so each request must follow the scope.
    const prepare = (root, { url }) => {
      const dollar = "$";
      const variable = `${dollar}{CORP_TOKEN}`;
      const yarnrc = `npmScopes:\n  corp:\n    npmRegistryServer: "${url}"\n    npmAuthToken: "${variable}"\n`;
      const npmrc = `registry=${url}none/\n@corp:registry=${url}\n${url.slice("http:".length)}:_authToken=${variable}\n`;
      writeFileSync(join(root, name === "berry" ? ".yarnrc.yml" : ".npmrc"), name === "berry" ? yarnrc : npmrc);
    };
    const catalogue = { "@corp/secret": { token, ...versions(["1.0.0", spec], ["1.1.0", spec]) } };
    const made = await makeProject(name, catalogue, manifest, { files, prepare });
    process.env.CORP_TOKEN = token;
    const { move, check } = await open(made, SANDBOX);
    const { result, change } = await move(to("@corp/secret", "1.1.0"));
    expect(result.lines).toBeUndefined();

    const node = name === "berry" ? "yarn node" : "node";
    const checks = [
      `${node} -e 'process.exit(require("@corp/secret/built.json").sawToken ? 1 : 0)'`,
      'test "$(cat ran.txt)" = root',
      `${command} run postinstall`,
    ];
    expect((await check(checks, change.commit)).failure).toBeUndefined();
  });

  // One kind each: outage.test.ts has what every manager prints for the others.
  const fault = { npm: { status: 503 }, pnpm10: "down", pnpm12: { status: 502 } }[name] ?? { retryAfter: 3600 };
  test(`waits out ${JSON.stringify(fault)}, then moves one copy of a transitive package and leaves the other`, async () => {
    const catalogue = {
      a: versions(["1.0.0", needs({ t: "^1.0.0" })]),
      b: versions(["1.0.0", needs({ t: "^0.9.0" })]),
      t: versions("0.9.0", "1.0.0", "1.1.0", "1.2.0"),
      extra: THREE,
    };
    const manifest = { dependencies: { a: "1.0.0", b: "1.0.0" }, optionalDependencies: { extra: "1.0.0" } };
    const made = await makeProject(name, catalogue, manifest);
    const { move, check } = await open(made);
    const { faults } = made.registry;
    const moveOne = () => move(to("t", "1.1.0", { transitive: true }));

    faults.add({ on: "*", fault });
    const results = await Promise.all([moveOne(), check(["true"])].map((work) => work.catch((error) => error)));
    expect(results).toEqual([expect.any(Outage), expect.any(Outage)]);

    // Most managers leave out an optional package that they cannot fetch, and exit with 0.
    faults.clear();
    faults.add({ on: /extra.*tgz$/, fault });
    await expect(check(["true"])).rejects.toBeInstanceOf(Outage);

    faults.clear();
    const { result, change, locked } = await moveOne();
    expect(result.lines).toBeUndefined();
    expect(locked).toEqual(["a@1.0.0", "b@1.0.0", "extra@1.0.0", "t@0.9.0", "t@1.1.0"]);
    expect(change.files).toEqual([lockfile]);
  });
});
