import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { scratch } from "../service/example.ts";
import { ROOT, write } from "../support/index.ts";

test("an install in the checkout builds nothing, and packing does", async () => {
  const cwd = scratch();
  cpSync(join(ROOT, "scripts"), join(cwd, "scripts"), { recursive: true });
  write(join(cwd, "scripts/setup.mjs"), 'throw new Error("a build began");');
  const manifest = { name: "sereno", version: "0.0.0", scripts: { prepare: "node scripts/prepare.mjs" } };
  write(join(cwd, "package.json"), JSON.stringify(manifest));
  const npm = (command: string) =>
    execa("npm", [command, "--offline", "--no-audit"], { cwd, reject: false, all: true });
  for (const command of ["install", "ci"])
    expect(await npm(command)).toMatchObject({
      exitCode: 0,
      all: expect.stringContaining("> node scripts/prepare.mjs"),
    });
  expect((await npm("pack")).all).toContain("a build began");
});
