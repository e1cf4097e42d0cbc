// A repository, its registry and a home, driven through the built CLI.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { startGitHub } from "../../stand-ins/github.ts";
import { git, makeRepo, tempDir, writeFiles } from "../../workspace/fixtures.ts";
import { serve } from "./look.ts";

const SERENO = join(import.meta.dirname, "../../../dist/sereno.js");
const PNPM = join(import.meta.dirname, "../../tools/node_modules/pnpm10/bin/pnpm.cjs");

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
 * `edit` may rewrite the files before they are committed.
 */
export async function site(manifest, catalogue, more = {}) {
  const { review = {}, bad = [], flakes = [], edit = (files) => files, onGitHub = false, manager = "npm" } = more;
  const firstOf = ({ versions }) => ({ versions: Object.fromEntries(Object.entries(versions).slice(0, 1)) });
  const registry = await serve(
    Object.fromEntries(Object.entries(catalogue).map(([name, pkg]) => [name, firstOf(pkg)])),
  );
  const [user, draft] = [tempDir(), tempDir()];
  symlinkSync(PNPM, join(draft, "pnpm"));
  const env = { PATH: `${draft}:${process.env.PATH}`, HOME: user, SERENO_HOME: join(user, "sereno"), NO_COLOR: "1" };
  const exec = (file, args, cwd) => execa(file, args, { cwd, env, extendEnv: false, stdin: "ignore", reject: false });
  const log = join(user, "runs");
  const files = {
    "package.json": `${JSON.stringify({ name: "notes", private: true, ...manifest }, null, 2)}\n`,
    ".npmrc": `registry=${registry.url}\naudit=false\nfund=false\nupdate-notifier=false\n`,
    ".gitignore": "node_modules\n",
    "test.cjs": check(bad, flakes, log),
    ...more.files,
  };
  writeFiles(draft, files);
  const [lockfile, flag] =
    manager === "npm" ? ["package-lock.json", "--package-lock-only"] : ["pnpm-lock.yaml", "--lockfile-only"];
  expect(await exec(manager, ["install", flag], draft)).toMatchObject({ exitCode: 0 });
  const dir = makeRepo(edit({ ...files, [lockfile]: readFileSync(join(draft, lockfile), "utf8") }));
  for (const [name, pkg] of Object.entries(catalogue)) registry.setPackage(name, pkg);

  const notes = {
    source: dir,
    sandbox: "off",
    checks: "node test.cjs",
    routines: { review: { osv: "off", ...review } },
  };
  const config = { owner: "owner", timezone: "UTC", repos: { notes } };
  const github = onGitHub ? await startGitHub() : undefined;
  const remote = await github?.addRepo("owner/notes", dir);
  if (github) {
    onTestFinished(() => github.close());
    git(dir, "remote", "add", "origin", remote.gitDir);
    Object.assign(env, { GITHUB_TOKEN: github.token });
    Object.assign(config, { github: { apiUrl: github.apiUrl } });
    Object.assign(notes, { github: "owner/notes" });
  }
  writeFiles(user, { "sereno/sereno.yaml": JSON.stringify(config), runs: "" });

  async function sereno(...args) {
    const { stdout, stderr, exitCode } = await exec(process.execPath, [SERENO, ...args], user);
    expect(exitCode, `${stdout}\n${stderr}`).toBe(0);
    return stdout;
  }
  const show = async (id) => JSON.parse(await sereno("show", id, "--json"));
  return {
    dir,
    registry,
    remote,
    sereno,
    /** Each night is a successor of the last. */
    night: async (...args) => JSON.parse(await sereno("run", "review", "notes", "--again", "--json", ...args)),
    async decide(verb, { id }, ...args) {
      await sereno(verb, id, ...args);
      return show(id);
    },
    show,
    checksRun: () => readFileSync(log, "utf8").length,
    /** A file of the approved commit, byte for byte. */
    async fileOf({ proposals }, path) {
      const { commit } = proposals.at(-1).effect;
      return (
        await execa("git", ["show", `${commit}:${path}`], {
          cwd: dir,
          stripFinalNewline: false,
          encoding: "buffer",
        }).then(({ stdout }) => Buffer.from(stdout))
      ).toString();
    },
  };
}
