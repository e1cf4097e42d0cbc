import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { Document } from "../../src/store/document.ts";
import { lastEntry } from "../../src/store/last-entry.ts";
import { DAY, world } from "../support/index.ts";

test("what a tick leaves for the next command never outlives the config, the period or damage", async () => {
  const command = { command: "true" };
  const w = await world({ repo: { routines: { command } } });
  const memos = join(w.home, "state", "cache", "memos");
  const next = async () => Date.parse((await w.json("status")).next);
  await w.sereno("tick");
  const first = await next();

  writeFileSync(memos, readFileSync(memos, "utf8").replace('"app"', '"other"'));
  expect(await w.json("schedule")).toMatchObject([{ repo: "app" }]);
  await w.sereno("tick");
  w.travel(DAY);
  expect(await next()).toBe(first + DAY);
  w.configure({ repo: { routines: { command: { ...command, schedule: "30 2 * * *" } } } });
  expect(await next()).toBe(first + DAY + 1_800_000);

  w.configure({ config: { heartbeat: `${w.receiver.url}/a-private-path` } });
  await w.sereno("tick");
  expect(readFileSync(memos, "utf8")).not.toContain("a-private-path");
  expect(readFileSync(memos, "utf8")).toContain('["config"');
  await w.sereno("tick");
  expect(w.receiver.requestsTo("* /a-private-path")).toHaveLength(2);
});

test("the last entry of a list is that of the whole list, or is not given", async () => {
  const { root } = await world();
  const list = z.array(z.object({ text: z.string(), inner: z.array(z.object({})) }));
  const document = new Document(join(root, "list.json"), () => list, { empty: () => [] });
  const entry = fc.record({ text: fc.constantFrom("", "\n {\n", "é".repeat(300)), inner: fc.array(fc.constant({})) });
  fc.assert(
    fc.property(fc.array(entry, { minLength: 1, maxLength: 30, size: "max" }), (entries) => {
      document.update((saved) => saved.splice(0, saved.length, ...entries));
      const bytes = readFileSync(document.path);
      expect(lastEntry(document.path, list)).toEqual(entries.at(-1));
      writeFileSync(`${document.path}.cut`, bytes.subarray(0, -5));
      expect(lastEntry(`${document.path}.cut`, list)).toBeUndefined();
    }),
    { seed: 1, numRuns: 30 },
  );
});
