import { spawnSync } from "node:child_process";
import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LAUNCHER } from "../../src/service/launcher.ts";
import { AWKWARD, put, scratch } from "./example.ts";

const PRINT = "console.log(JSON.stringify({ args: process.argv.slice(1), path: process.env.PATH }))";

/** A user whose PATH has the basic tools and a node that is too old, and who has a newer one from nvm. */
function user() {
  const home = join(scratch(), AWKWARD);
  const [bin, nvm] = [join(home, "bin"), join(home, ".nvm/versions/node/v24.0.0/bin")];
  put(join(bin, "node"), "#!/bin/sh\nexit 1\n");
  for (const tool of ["wc", "cp", "date"]) put(join(bin, tool), `#!/bin/sh\nPATH=/usr/bin:/bin exec ${tool} "$@"\n`);
  mkdirSync(nvm, { recursive: true });
  symlinkSync(process.execPath, join(nvm, "node"));
  // A node or sereno installed on this machine must not be found.
  const launcher = put(join(home, "service/launcher"), LAUNCHER.replace(" /opt/homebrew/bin /usr/local/bin", ""));
  const script = put(join(home, "sereno.js"), PRINT);
  const launch = (node, sereno, HOME = home) =>
    spawnSync(launcher, [node, sereno, "tick", "--home", home], { env: { HOME, PATH: bin }, encoding: "utf8" });
  return { home, bin, nvm, script, launch };
}

test("runs the recorded sereno with its arguments whole", () => {
  const { home, script, launch } = user();
  expect(JSON.parse(launch(process.execPath, script).stdout).args).toEqual([script, "tick", "--home", home]);
});

test("after an upgrade of Node it passes over an old one, and puts the new one first on PATH", () => {
  const { bin, nvm, script, launch } = user();
  expect(JSON.parse(launch("/gone/node", script).stdout).path).toBe(`${nvm}:${bin}`);
});

test("finds sereno where it was installed again", () => {
  const { home, nvm, launch } = user();
  const moved = put(join(nvm, "sereno"), `#!/usr/bin/env node\n${PRINT}`);
  expect(JSON.parse(launch("/gone/node", "/gone/sereno.js").stdout).args).toEqual([moved, "tick", "--home", home]);
});

test("says what is missing", () => {
  const { script, launch } = user();
  expect(launch("/gone/node", script, "/gone")).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("no Node 20.19"),
  });
  expect(launch("/gone/node", "/gone/sereno.js")).toMatchObject({
    status: 127,
    stderr: expect.stringContaining("no longer at /gone/sereno.js"),
  });
});

test("sets a large log aside", () => {
  const { home, script, launch } = user();
  const log = put(join(home, "service/tick.log"), "x".repeat(2 ** 21));
  launch(process.execPath, script);
  expect([statSync(log).size, statSync(`${log}.old`).size]).toEqual([0, 2 ** 21]);
});
