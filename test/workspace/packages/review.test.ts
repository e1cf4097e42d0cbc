import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../../support/index.ts";
import { git, writeFiles } from "../fixtures.ts";
import { EVERY, isolate, json, makeProject, TOOLS, versions } from "./fixtures.ts";
import { startPostgres } from "./postgres.ts";

isolate();

const catalogue = { a: versions("1.0.0", "1.1.0", "2.0.0") };

/** Runs the review on the project with the sandbox on, and approves what it proposes. */
async function reviewAndApprove({ source }, settings = {}) {
  const {
    env,
    json: jsonOf,
    sereno,
  } = await world({ repo: { source, sandbox: "on", routines: { review: { osv: "off" } }, ...settings } });
  // The project names its own registry.
  delete env.npm_config_registry;
  const run = await jsonOf("run", "review", "app");
  expect(run).toMatchObject({
    status: "waiting",
    report: { data: { updates: [{ name: "a", from: "1.0.0", to: "1.1.0" }] } },
  });
  await sereno("approve", run.id);
  return { run, changed: git(source, "diff", "--name-only", "main", run.proposals[0].effect.branch).split("\n") };
}

test.each(EVERY)("a review of a %s project ends in a tested branch", async (name) => {
  const files = { "test.cjs": 'process.exit(require("a").version === "1.1.0" ? 0 : 1);' };
  const manifest = { scripts: { test: "node test.cjs" }, dependencies: { a: "^1.0.0" } };
  const { run, changed } = await reviewAndApprove(await makeProject(name, catalogue, manifest, { files }));
  expect(run.checks.at(-1)).toMatchObject({ command: expect.stringMatching(/ test$/), exitCode: 0 });
  expect(changed).toEqual([TOOLS[name].lockfile, "package.json"].sort());
});

test("a pnpm monorepo's tests get generated code, an ignored .env.test and PostgreSQL, in the sandbox", async () => {
  const postgres = await startPostgres("test-password");
  const files = {
    ".gitignore": "node_modules\n.env.test\ngenerated.cjs\n",
    "pnpm-workspace.yaml": "packages: [packages/*]\ncatalog:\n  a: ^1.0.0\n",
    "packages/schema/package.json": json({
      name: "schema",
      main: "generated.cjs",
      scripts: { generate: "node generate.cjs > generated.cjs" },
      dependencies: { a: "catalog:" },
    }),
    "packages/schema/generate.cjs": `const sql = "create table seen as select '" + require("a").version + "'::text";
      console.log("exports.sql = " + JSON.stringify(sql));`,
    "packages/api/package.json": json({
      name: "api",
      scripts: { test: "node --env-file=../../.env.test test.cjs" },
      dependencies: { schema: "workspace:*" },
    }),
    "packages/api/test.cjs": `require("assert").ok(!require("fs").existsSync(process.env.CHECKOUT), "no sandbox");
      require("child_process").execFileSync(process.env.PSQL, [process.env.DATABASE_URL, "-c", require("schema").sql]);`,
  };
  const made = await makeProject("pnpm12", catalogue, { scripts: { test: "pnpm -r test" } }, { files });
  writeFiles(made.source, { ".env.test": `DATABASE_URL=${postgres.url}\n` });

  const { run, changed } = await reviewAndApprove(made, {
    setup: "pnpm --filter schema generate",
    copy: ".env.test",
    env: { PSQL: postgres.psql, CHECKOUT: join(made.source, "package.json") },
    sandbox: { ports: postgres.port },
  });
  expect(run.checks.at(-1)).toMatchObject({ command: "pnpm test", exitCode: 0 });
  expect(await postgres.query("select * from seen")).toBe("1.1.0");
  expect(changed).toEqual(["pnpm-lock.yaml", "pnpm-workspace.yaml"]);
});
