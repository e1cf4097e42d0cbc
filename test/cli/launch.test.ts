import { cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { QUICK, ROOT, world } from "../support/index.ts";

test("the code cache is made once, mended when it is damaged, and done without where it cannot be kept", async () => {
  const { root, env } = await world({ repo: QUICK });
  const [dist, cache] = [join(root, "dist"), join(root, "dist", "cache")];
  cpSync(join(ROOT, "dist"), dist, { recursive: true, filter: (path) => !path.endsWith("cache") });
  const status = async () => (await execa(process.execPath, [join(dist, "sereno.js"), "status"], { env })).stdout;
  const files = () => readdirSync(cache, { recursive: true }).filter((name) => name.endsWith(".bin"));
  const inodes = () => files().map((name) => statSync(join(cache, name)).ino);

  const answer = await status();
  expect(answer).toContain("Nothing waits for you.");
  const made = inodes();
  expect(await status()).toBe(answer);
  expect(inodes()).toEqual(made);

  const [cut, foreign] = files().map((name) => join(cache, name));
  truncateSync(cut, 100);
  writeFileSync(foreign, "from another Node");
  expect(await status()).toBe(answer);
  expect(statSync(cut).size).toBeGreaterThan(100);
  expect(readFileSync(foreign, "utf8")).not.toContain("from another Node");

  rmSync(cache, { recursive: true });
  writeFileSync(cache, "");
  expect(await status()).toBe(answer);
});

test("the public API can be imported by name, and the bundle finds the sandbox's package", async () => {
  const { root, json } = await world({ repo: { ...QUICK, sandbox: "on" } });
  symlinkSync(join(ROOT, "dist"), join(root, "dist"));
  const source = 'import { z } from "./dist/index.js"; console.log(z.string().safeParse(1).error.issues[0].message)';
  const { stdout } = await execa(process.execPath, ["--input-type=module", "-e", source], { cwd: root });
  expect(stdout).toContain("expected string");
  expect((await json("run", "command", "app")).checks).toMatchObject([{ exitCode: 0 }]);
});
