import { expect, test } from "vitest";
import * as z from "zod";
import { agentCalls } from "../../src/store/records/agent.ts";
import { checkpoint, spent } from "../../src/store/records/checkpoint.ts";
import { grants } from "../../src/store/records/grant.ts";
import { format, pauses, presses, series } from "../../src/store/records/home.ts";
import { alerts, morning, notices } from "../../src/store/records/notice.ts";
import { proposals } from "../../src/store/records/proposal.ts";
import { queues } from "../../src/store/records/queue.ts";
import { storedReport, work } from "../../src/store/records/work.ts";

const documents = {
  format,
  checkpoint,
  work,
  agents: agentCalls,
  spent,
  report: storedReport,
  proposals,
  notices,
  alerts,
  pauses,
  presses,
  grants,
  queues,
  series,
  morning,
};

// `npx vitest run test/store/format --update` writes them again.
test.each(Object.entries(documents))("state/%s.schema.json is what the code reads", async (name, schema) => {
  const text = JSON.stringify(z.toJSONSchema(schema, { reused: "ref" }), null, 2);
  await expect(`${text}\n`).toMatchFileSnapshot(`../../state/${name}.schema.json`);
});
