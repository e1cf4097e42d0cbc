import { defineRoutine, effort, oneOrMany, openPullRequest, type Run, z } from "../../src/index.ts";
import { type Brief, type Built, build, titleOf } from "../shared/build.ts";

const text = z.string().trim().min(1);
const choice = { model: text.optional(), effort: effort.optional() };

export const taskOptions = z.object({
  goal: z.string({ error: 'is missing: give it with --goal "…"' }).trim().min(1).max(50_000),
  criteria: oneOrMany(z.union([text, z.strictObject({ text, check: text.optional() })])).optional(),
  stop: text.optional(),
  title: text.optional(),
  owns: oneOrMany(text).optional(),
  checks: oneOrMany(text).optional(),
  retries: z.int().min(0).max(10).optional(),
  ...choice,
  reviewer: z.strictObject(choice).optional(),
});

type Options = z.infer<typeof taskOptions>;

export default defineRoutine({
  name: "task",
  version: 1,
  description: "Have agents build a goal, check and review their work, and propose it",
  options: taskOptions,
  limits: { time: "2h", money: 10 },
  key: ({ goal }) => goal,
  select: async (_look, { goal, criteria = [] }) => ({
    summary: `Would have agents work on: ${titleOf(goal)}`,
    data: { goal, criteria },
  }),
  async execute(run, options) {
    const title = options.title ?? titleOf(options.goal);
    let brief = briefOf(options, title);
    let standing: Built | undefined;
    for (let round = 1; ; round++) {
      const built = await build(round === 1 ? run : run.scope(`revision-${round - 1}`), brief);
      const isSound = built.status === "built" || built.status === "refused";
      // A revision that comes to nothing must not lose the work that had passed.
      const lapse = isSound ? undefined : built;
      standing = isSound ? built : standing;
      await report(run, title, standing ?? built, standing && lapse);
      if (!standing?.change) return;
      const { status, note } = await run.propose(round === 1 ? "pr" : `pr-${round}`, {
        effect: openPullRequest(standing.change, { title }),
        risk: standing.risks,
        revise: "What should the agent change?",
      });
      if (status !== "revised") return;
      brief = revised(brief, standing, built, note ?? "");
    }
  },
});

/** A model that the owner names is not routed. */
function briefOf({ reviewer, ...options }: Options, message: string): Brief {
  const isFree = (given: Options["reviewer"]): boolean => !given?.model && !given?.effort;
  return {
    ...options,
    message,
    routed: isFree(options),
    reviewer: { ...reviewer, routed: isFree(options) && isFree(reviewer) },
  };
}

function revised(brief: Brief, standing: Built, latest: Built, note: string): Brief {
  const history = [
    brief.background,
    brief.note && `The owner asked earlier: ${brief.note}`,
    ...latest.answers.map(({ question, answer }) => `Asked: ${question}\nThe owner answered: ${answer}`),
  ];
  return {
    ...brief,
    from: standing.change,
    revises: standing.claims,
    note,
    message: titleOf(note),
    background: history.filter(Boolean).join("\n\n"),
  };
}

function report(run: Run, title: string, built: Built, lapse: Built | undefined): Promise<void> {
  const { status, criteria, review, failure, blocks, details } = built;
  const warning =
    lapse &&
    `The revision was not made (${lapse.summary}), so this is the earlier change. ${lapse.failure?.lines ?? lapse.said}`;
  return run.report({
    summary: `${title}: ${built.summary}`,
    blocks: [...(warning ? [{ type: "text", text: { strong: warning } } as const] : []), ...blocks],
    details,
    data: { status, criteria, review, failure },
    notify: status === "failed" || status === "unchanged",
  });
}
