import * as z from "zod";
import { defineRoutine, effort, oneOrMany, openPullRequest, Problem, type Run } from "../../src/index.ts";
import { type Brief, type Built, build, titleOf, tryBuild } from "../shared/build.ts";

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
    let standing = await build(run, brief);
    let { answers } = standing;
    await report(run, title, standing);
    for (let round = 1; isSound(standing) && standing.change; round++) {
      const { status, note } = await run.propose(round === 1 ? "pr" : `pr-${round}`, {
        effect: openPullRequest(standing.change, { title }),
        risk: standing.risks,
        needsPerson: standing.needsPerson,
        revise: "What should the agent change?",
      });
      if (status !== "revised") return;
      brief = revised(brief, standing, answers, note ?? "");
      const built = await tryBuild(run.scope(`revision-${round}`), brief);
      // A cause with a code, such as a lost login, is the owner's to mend before resuming.
      if (built instanceof Problem && built.code) throw built;
      answers = built instanceof Problem ? [] : built.answers;
      // A revision that comes to nothing must not lose the work that had passed.
      if (!(built instanceof Problem) && isSound(built)) standing = built;
      await report(run, title, standing, built === standing ? undefined : built);
    }
  },
});

function isSound({ status }: Built): boolean {
  return status === "built" || status === "refused";
}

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

function revised(brief: Brief, standing: Built, answers: Built["answers"], note: string): Brief {
  const history = [
    brief.background,
    brief.note && `The owner asked earlier: ${brief.note}`,
    ...answers.map(({ question, answer }) => `Asked: ${question}\nThe owner answered: ${answer}`),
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

function report(run: Run, title: string, built: Built, lapse?: Built | Problem): Promise<void> {
  const { status, criteria, review, failure, blocks, details } = built;
  const why =
    lapse instanceof Problem ? lapse.message : lapse && `Why: ${lapse.summary}. ${lapse.failure?.lines ?? lapse.said}`;
  const warning = why && `The revision was not made, so this is the earlier change. ${why}`;
  return run.report({
    summary: `${title}: ${built.summary}`,
    blocks: [...(warning ? [{ type: "text", text: { strong: warning } } as const] : []), ...blocks],
    details,
    data: { status, criteria, review, failure },
    notify: status === "failed" || status === "unchanged",
  });
}
