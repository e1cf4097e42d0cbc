// A world whose repository has a hand-written manifest, and a check that fails as it is told to.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { world as makeWorld, write } from "../../support/index.ts";
import { TOOLS } from "../../workspace/packages/fixtures.ts";

/** Fails if every package of one of the combinations is installed, or at the runs listed in `flakes`. */
const check = (bad, flakes, log) => `const fs = require("node:fs");
const has = (id) => {
  const [name, version] = id.split("@");
  return require(name + "/package.json").version === version;
};
fs.appendFileSync(${JSON.stringify(log)}, ".");
const fault = ${JSON.stringify(bad)}.find((combination) => combination.every(has));
if (fault) console.log(fault.length === 1 ? "TypeError in " + fault[0] : "not ok 1 - saves a note");
process.exitCode = fault || ${JSON.stringify(flakes)}.includes(fs.statSync(${JSON.stringify(log)}).size) ? 1 : 0;
`;

/**
 * The lockfile has the first version of each package in the catalogue, since the others are published after it is made.
 * Where the manager is not the point, `manager: "bun"` saves most of a test's time.
 * `edit` may rewrite the files before they are committed.
 */
export async function site(manifest, catalogue, more = {}) {
  const { review = {}, bad = [], flakes = [], edit = (files) => files, manager = "npm", slack, github } = more;
  const firsts = Object.entries(catalogue).map(([name, { versions }]) => {
    return [name, { versions: Object.fromEntries(Object.entries(versions).slice(0, 1)) }];
  });
  const repo = { checks: "node test.cjs", routines: { review: { osv: "off", ...review } } };
  const world = await makeWorld({ catalogue: Object.fromEntries(firsts), repo, slack, github });
  const [log, draft] = [join(world.root, "checks"), join(world.root, "draft")];
  const files = {
    "package.json": `${JSON.stringify({ name: "app", private: true, ...manifest }, null, 2)}\n`,
    ".gitignore": "node_modules\n",
    "test.cjs": check(bad, flakes, log),
    ...more.files,
  };
  write(log, "");
  for (const [path, text] of Object.entries(files)) write(join(draft, path), text);
  const { command, file, lockfile, lock } = TOOLS[manager];
  if (manager !== "npm") symlinkSync(file, join(world.bin, command));
  const env = { ...world.env, HOME: draft, npm_config_audit: "false" };
  await execa(file, ["install", ...lock], { cwd: draft, env, extendEnv: false });
  const committed = edit({ ...files, [lockfile]: readFileSync(join(draft, lockfile), "utf8") });
  await (github ? world.remote.commit("main", committed) : world.commit(committed));
  for (const [name, pkg] of Object.entries(catalogue)) world.registry.setPackage(name, pkg);

  return {
    ...world,
    /** Each night is a successor of the last. */
    night: () => world.json("run", "review", "app", "--again"),
    async decide(verb, { id }, ...args) {
      expect(await world.sereno(verb, id, ...args)).toMatchObject({ exitCode: 0 });
      return world.json("show", id);
    },
    shown: async ({ id }) => (await world.sereno("show", id)).stdout,
    checksRun: () => readFileSync(log, "utf8").length,
    /** A file of the approved commit, byte for byte. */
    async fileOf({ proposals }, path) {
      const settings = { cwd: world.repo, stripFinalNewline: false, encoding: "buffer" } as const;
      return Buffer.from(
        (await execa("git", ["show", `${proposals.at(-1).effect.commit}:${path}`], settings)).stdout,
      ).toString();
    },
  };
}
