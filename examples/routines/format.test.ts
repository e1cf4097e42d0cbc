import { runRoutine } from "sereno/testing";
import { expect, test } from "vitest";
import format from "./format.ts";

const files = { "a.txt": "too    wide\n" };
const options = { command: "perl -pi -e 's/ +/ /g' a.txt" };

test("an approved change becomes a branch", async () => {
  const run = await runRoutine(format, { files, options, replies: { pr: "approve" } });
  expect(run.diff).toContain("+too wide");
  expect(run.branches).toEqual([`sereno/${run.id}`]);
});

test("with no answer, nothing happens", async () => {
  const run = await runRoutine(format, { files, options, replies: { pr: "ignore" } });
  expect(run).toMatchObject({ status: "closed", proposals: [{ status: "expired" }], branches: [] });
});

test("a change that fails its checks is not proposed", async () => {
  const run = await runRoutine(format, { files, options, repo: { checks: ["grep '  ' a.txt"] } });
  expect(run).toMatchObject({ report: { summary: "Formatting broke the checks" }, proposals: [] });
});
