import * as z from "zod";
import { defineRoutine, type Look, oneOrMany, plural } from "../../src/index.ts";
import { lastMark, mergedAfter } from "./due.ts";
import { retrospect } from "./retrospect.ts";

const text = z.string().trim().min(1);
const MOST_BATCHES = 5;
/** The routines whose runs open pull requests. */
const BUILDERS = ["queue", "task", "stages", "review", "command"];

export default defineRoutine({
  name: "retro",
  version: 1,
  description: "After every ten merged pull requests, look for problems that repeat, and propose issues",
  options: z.object({
    every: z.int().min(2).max(50).default(10),
    reviewers: oneOrMany(text).optional(),
    labels: oneOrMany(text.max(50)).default([]),
    /** Set by the queue: the pull request whose merge made it due. */
    after: z.int().optional(),
  }),
  limits: { time: "1h", money: 10 },
  oncePerKey: true,
  key: ({ after }) => (after === undefined ? undefined : `after PR ${after}`),
  async select(look, { every }) {
    const through = lastMark(look);
    const merged = await mergedAfter(look, through);
    // The first retro does not go back through the repository's whole past.
    const unread = through ? merged : merged.slice(-every);
    const count = Math.min(MOST_BATCHES, Math.floor(unread.length / every));
    const batches = Array.from({ length: count }, (_, index) => unread.slice(index * every, (index + 1) * every));
    const summary =
      count > 0
        ? `${plural(count * every, "merged pull request")} to look back on`
        : `${unread.length} of ${every} pull requests merged since the last retro`;
    return { summary, data: { through, batches } };
  },
  async execute(run, { reviewers, labels }) {
    const { summary, data } = await run.select();
    if (data.batches.length === 0) return run.report({ summary, data: { through: data.through } });
    for (const [index, batch] of data.batches.entries()) {
      const scope = run.scope(`batch-${index + 1}`);
      const pulls = batch.map(({ number }) => number);
      const runs = await scope.step("runs", () => runsBehind(run, pulls));
      const subject = plural(pulls.length, "merged pull request");
      await retrospect(scope, { subject, pulls, runs, reviewers, labels, data: { through: batch.at(-1) } });
    }
  },
});

function runsBehind(look: Look, pulls: number[]): string[] {
  return BUILDERS.flatMap((routine) => [...look.history(routine)])
    .filter(({ proposals }) =>
      proposals.some(({ effect, result }) => effect.commit && pulls.includes(result?.number ?? 0)),
    )
    .map(({ id }) => id);
}
