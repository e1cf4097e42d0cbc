import { openTestbed } from "sereno/testing";
import { expect, onTestFinished, test } from "vitest";
import todos from "./todos.ts";

test("each TODO is told once", async () => {
  const testbed = await openTestbed({ files: { "a.ts": "// TODO: cache\n" } });
  onTestFinished(testbed.close);
  expect((await testbed.run(todos)).report).toMatchObject({ summary: "1 new TODO", notify: true });

  testbed.advance("1d");
  expect((await testbed.run(todos)).report).toMatchObject({ summary: "0 new TODOs", notify: false });

  testbed.advance("1d");
  await testbed.commit({ "b.ts": "// TODO: retry\n" });
  expect((await testbed.run(todos)).report?.blocks).toMatchObject([{ items: ["b.ts: TODO: retry"] }]);
});
