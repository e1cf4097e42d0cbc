// From an open pull request to its merge.
import {
  type Line,
  mergePullRequest,
  type Outcome,
  plural,
  postComment,
  pushCommit,
  type Run,
  shortCommit,
  toMs,
} from "../../src/index.ts";
import { type Known, keyOf, type News, newsOf } from "./news.ts";
import { numbered, repairNote } from "./prompts.ts";
import { reply } from "./replies.ts";
import { keepBooks, stopIfFailed, tell } from "./ticket.ts";
import { gitHubOf, trustedOnly } from "./trust.ts";
import { amend, catchUp, giveUp, type Head, type Job } from "./work.ts";

export const REVISE = "What should the agent change?";
/** How long a commit with no checks waits for them, in a repository that has CI. */
const CI_START = "10m";

interface Target {
  number: number;
  branch: string;
}

export async function seeToMerge(whole: Run, job: Job, pull: Target, first: Head): Promise<void> {
  const { ticket, options } = job;
  const name = `PR #${pull.number}`;
  const [heads, answered, toldOf] = [[first.commit], [] as string[], new Set<string>()];
  let [head, spent] = [first, 0];

  for (let round = 1; ; round++) {
    const run = whole.scope(`round-${round}`);
    const news = await awaitNews(run, job, pull, { heads, answered, reviewers: options.reviewers });
    if (!news)
      throw giveUp(ticket, `${name} is still open, after waiting ${options.patience} for its checks and reviewers`);
    if (news.kind === "merged" || news.kind === "closed") return tell(run, ticket, `someone else ${news.kind} ${name}`);

    let next = head;
    let said = "";
    if (news.kind === "ready") {
      const { status, note = "" } = await proposeMerge(run, job, pull, head, news, toldOf);
      if (status === "applied") return tell(run, ticket, `${name} is merged`, head.shown);
      if (status === "rejected") return tell(run, ticket, `the merge was rejected, and ${name} stays open`);
      if (status === "revised") next = (await amend(run, job, head, note, "Revise as asked")).head;
      else if (++spent > options.rounds) throw giveUp(ticket, `${name} could not be merged. ${note}`);
    } else if (++spent > options.rounds) {
      throw giveUp(ticket, `${name} still needs work after ${plural(options.rounds, "round")}, and stays open`);
    } else if (news.kind === "moved") {
      const { commit } = (await run.fetch("branch", pull.branch)) ?? head;
      // What was verified and reviewed was the commit before.
      const shown = { blocks: [], details: [] };
      if (commit !== head.commit)
        next = head = { ...head, commit, shown, risks: ["Someone else pushed to the branch.", ...head.risks] };
      heads.push(commit);
    } else if (news.kind === "behind") {
      next = await catchUp(run, job, head);
    } else if (news.kind === "repair") {
      const { remarks, earlier, failing } = news;
      const message = remarks.length > 0 ? "Answer the review" : "Repair CI";
      ({ head: next, said } = await amend(run, job, head, repairNote(numbered(remarks, earlier), failing), message));
      if (next === head && remarks.length === 0)
        throw giveUp(
          ticket,
          `${failing.map((check) => check.name).join(", ")} fails on ${name}, and the agent changed nothing. ${said}`,
        );
    }

    const pushed = next === head ? head : await push(run, job, pull, head, next);
    if (pushed === "rejected") return tell(run, ticket, `a push was rejected, and ${name} stays open`);
    if (pushed === "stale") continue;
    if (news.kind === "repair" && news.remarks.length > 0) {
      await reply(run, ticket, pull.number, news, { from: head, to: pushed, said });
      answered.push(...news.remarks.map(keyOf));
    }
    head = pushed;
    heads.push(head.commit);
  }
}

async function awaitNews(
  run: Run,
  { options }: Job,
  { number }: Target,
  known: Omit<Known, "hasSettled">,
): Promise<News | undefined> {
  const github = gitHubOf(run);
  const { commit, base } = run.start;
  const settlesAt = await run.step("since", async () => {
    const hasCi =
      (await run.snapshot.list()).some((path) => path.startsWith(".github/workflows/")) ||
      (await github.checksOf(commit, base)).all.length > 0;
    return Date.now() + toMs(hasCi ? CI_START : options.poll);
  });
  const probe = async (): Promise<News | undefined> => {
    const pull = await github.pull(number);
    const checks = await github.checksOf(pull.head, base);
    const remarks = await trustedOnly(github, options.reviewers, await github.feedback(number));
    return newsOf({ pull, checks, remarks }, { ...known, hasSettled: Date.now() >= settlesAt });
  };
  return run.waitFor("checks and reviews", probe, { every: options.poll, deadline: options.patience });
}

async function push(
  run: Run,
  job: Job,
  { number, branch }: Target,
  from: Head,
  first: Head,
): Promise<Head | "rejected" | "stale"> {
  for (let [round, to] = [1, first]; ; round++) {
    await tell(run, job.ticket, `a further commit for PR #${number}`, to.shown);
    const outcome = await run.propose(round === 1 ? "push" : `push-${round}`, {
      effect: pushCommit(to, { pull: number, branch, expected: from.commit }),
      risk: to.risks,
      revise: REVISE,
      through: true,
    });
    stopIfFailed(outcome);
    if (outcome.status === "applied") return to;
    if (outcome.status !== "revised") return outcome.status === "rejected" ? "rejected" : "stale";
    to = (await amend(run.scope(`redo-${round}`), job, to, outcome.note ?? "", "Revise as asked")).head;
  }
}

async function proposeMerge(
  run: Run,
  { ticket, options }: Job,
  { number, branch }: Target,
  { commit, risks, flag, shown }: Head,
  { checks, approvers }: Extract<News, { kind: "ready" }>,
  toldOf: Set<string>,
): Promise<Outcome> {
  const why = checks.limited.length > 0 ? `: ${checks.limited.join(", ")} was rate-limited` : "";
  const unreviewed: Line[] =
    approvers.length > 0 ? [] : [[{ strong: `Nobody reviewed ${shortCommit(commit)} on GitHub` }, `${why}.`]];
  if (why && unreviewed[0] && !toldOf.has(commit)) {
    toldOf.add(commit);
    await keepBooks(run, "unreviewed", ticket, postComment(number, [{ type: "text", text: unreviewed[0] }]));
  }
  await tell(run, ticket, `PR #${number} is ready to merge`, {
    blocks: [
      {
        type: "facts",
        facts: [
          ["Passed on GitHub", checks.all.map(({ name }) => name).join(", ") || "no check was reported"],
          ["Approved by", approvers.join(", ") || "nobody"],
        ],
      },
      ...shown.blocks,
    ],
    unknown: checks.state === "unknown" ? ["The token may not see GitHub's check runs."] : [],
  });
  const outcome = await run.propose("merge", {
    effect: mergePullRequest({ pull: number, branch, commit, method: options.merge, flag }),
    risk: [...unreviewed, ...risks],
    revise: REVISE,
  });
  stopIfFailed(outcome);
  return outcome;
}
