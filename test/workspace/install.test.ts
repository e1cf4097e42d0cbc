import { expect, onTestFinished, test } from "vitest";
import { Outage } from "../../src/base/problem.ts";
import { makeProject } from "../stand-ins/project.mjs";
import { startRegistry } from "../stand-ins/registry.ts";
import { makeWorkspace, tempDir } from "./fixtures.ts";

async function npmProject(version, settings = {}) {
  const registry = await startRegistry({ catalogue: { a: { versions: { "1.0.0": version } } } });
  onTestFinished(() => registry.close());
  const dir = tempDir();
  await makeProject({ dir, registry: registry.url, dependencies: { a: "1.0.0" }, testMs: 0 });
  return { registry, ...(await makeWorkspace(dir, { sandbox: "on", ...settings })) };
}

test("installs from a loopback registry in the sandbox, and finds the project's checks and programs", async () => {
  const { check, workspace } = await npmProject({
    bin: { tidy: "tidy.sh" },
    files: { "tidy.sh": "#!/bin/sh\necho tidy > out.txt" },
  });
  const proof = await check();
  expect(proof).toMatchObject({ passed: true, planned: ["npm test"], notes: [] });
  expect(proof.checks.map(({ stage }) => stage)).toEqual(["setup", "check"]);
  expect((await workspace.change("tidy", "Tidy", (tree) => tree.exec("tidy"))).files).toEqual(["out.txt"]);
});

test("a registry outage is no failed check, but a failing install script is", async () => {
  const { check, registry } = await npmProject(
    { scripts: { install: "echo no compiler; exit 1" } },
    { env: { npm_config_fetch_retries: "0" } },
  );
  const restore = registry.faults.add({ on: "*", fault: { status: 503 } });
  await expect(check()).rejects.toBeInstanceOf(Outage);
  restore();
  expect((await check()).failure).toMatchObject({ stage: "setup", lines: expect.stringContaining("no compiler") });
});
