import { defineRoutine } from "../../src/index.ts";
import { judgeIssues, select } from "./choose.ts";
import { queueOptions } from "./options.ts";

export default defineRoutine({
  name: "queue",
  version: 1,
  description: "Have agents build labelled GitHub issues, and see each to a merged pull request",
  options: queueOptions,
  limits: { time: "3h", money: 15 },
  oncePerKey: true,
  key: ({ take }) => take && `issue ${take.issue} ${take.labelling}`,
  async *queue(look, options) {
    for await (const verdict of judgeIssues(look, options)) if ("take" in verdict) yield { take: verdict.take };
  },
  select,
  execute: async (run, options) => (await import("./execute.ts")).execute(run, options),
});
