// From an open pull request to its merge, a round at a time.
import { Problem, plural, type Run, toMs } from "../../src/index.ts";
import { startRetroIfDue } from "../retro/due.ts";
import { feedbackOn, gitHubOf } from "../shared/trust.ts";
import { proposeMerge, proposePush, type Target } from "./asking.ts";
import { type Known, keyOf, type News, newsOf, type Repair } from "./news.ts";
import { numbered, repairNote } from "./prompts.ts";
import { reply } from "./replies.ts";
import { tell } from "./ticket.ts";
import { amend, catchUp, giveUp, type Head, handoffOf, type Job } from "./work.ts";

/** How long a commit with no checks waits for them, in a repository that has CI. */
const CI_START = "10m";

export async function seeToMerge(whole: Run, job: Job, pull: Target, first: Head): Promise<void> {
  const { ticket, options } = job;
  const name = `PR #${pull.number}`;
  const known: Omit<Known, "hasSettled"> = {
    heads: [first.commit],
    answered: [],
    excused: [...job.failingBefore],
    reviewers: options.reviewers,
  };
  const toldOf = new Set<string>();
  let [head, spent] = [first, 0];
  await tell(whole, ticket, `${name} is open`, handoffOf(head));

  for (let round = 1; ; round++) {
    const run = whole.scope(`round-${round}`);
    const news = await awaitNews(run, job, pull, known);
    if (!news)
      throw giveUp(ticket, `${name} is still open, after waiting ${options.patience} for its checks and reviewers`);
    if (news.kind === "merged") return afterMerge(run, job, `someone else merged ${name}`);
    if (news.kind === "closed") return tell(run, ticket, `someone else closed ${name}`);
    if (news.kind === "called off") return tell(run, ticket, `called off, and ${name} stays open. ${news.why}`);

    let next = head;
    let said = "";
    if (news.kind === "ready") {
      const { status, note = "" } = await proposeMerge(run, job, pull, head, news, toldOf);
      if (status === "applied") return afterMerge(run, job, `${name} is merged`, head);
      if (status === "rejected") return tell(run, ticket, `the merge was rejected, and ${name} stays open`);
      if (status === "revised") next = (await amend(run, job, head, note)).head;
      else if (++spent > options.rounds) throw giveUp(ticket, `${name} could not be merged. ${note}`);
    } else if (news.kind === "repair" && spent >= options.rounds && news.remarks.length + news.blocking.length === 0) {
      // No round is left for checks that the merge can do without.
    } else if (++spent > options.rounds) {
      throw giveUp(ticket, `${name} still needs work after ${plural(options.rounds, "round")}, and stays open`);
    } else if (news.kind === "moved") {
      head = await follow(run, pull, head);
      next = head;
      known.heads.push(head.commit);
    } else if (news.kind === "behind") {
      next = await catchUp(run, job, head);
    } else if (news.kind === "repair") {
      ({ head: next, said } = await repair(run, job, name, head, news));
    }

    const pushed = next === head ? head : await proposePush(run, job, pull, head, next);
    if (pushed === "rejected") return tell(run, ticket, `a push was rejected, and ${name} stays open`);
    if (pushed === "stale") continue;
    if (news.kind === "repair") {
      if (news.remarks.length > 0) await reply(run, ticket, pull.number, news, { from: head, to: pushed, said });
      known.answered.push(...news.remarks.map(keyOf));
      known.excused.push(...news.failing.map((check) => check.name));
    }
    if (pushed !== head) await tell(run, ticket, `${name} has a further commit`, handoffOf(pushed));
    head = pushed;
    known.heads.push(head.commit);
  }
}

async function afterMerge(run: Run, { ticket, options }: Job, state: string, head?: Head): Promise<void> {
  const { retro: every, reviewers } = options;
  await tell(run, ticket, state, head && handoffOf(head));
  try {
    if (typeof every === "number") await startRetroIfDue(run, { every, reviewers });
  } catch (error) {
    // The issue is done, whatever becomes of that.
    if (!(error instanceof Problem)) throw error;
    await tell(run, ticket, `${state}, but no retro could start. ${error.message}`, { notify: true });
  }
}

async function awaitNews(
  run: Run,
  { ticket, options }: Job,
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
    // Before the pull request, whose merge closes the issue too.
    const why = await github.endOf(ticket.mandate);
    const pull = await github.pull(number);
    if (why && pull.state === "open") return { kind: "called off", why };
    const checks = await github.checksOf(pull.head, base);
    const remarks = await feedbackOn(github, number, options.reviewers);
    return newsOf({ pull, checks, remarks }, { ...known, hasSettled: Date.now() >= settlesAt });
  };
  return run.waitFor("checks and reviews", probe, { every: options.poll, deadline: options.patience });
}

/** Takes up someone else's push. What was verified and reviewed was the commit before. */
async function follow(run: Run, { branch }: Target, head: Head): Promise<Head> {
  const { commit } = (await run.fetch("branch", branch)) ?? head;
  // They may have merged the base in, which is no part of the work.
  await run.fetch("base", run.start.base);
  return commit === head.commit ? head : { ...head, commit, built: undefined, isShared: true };
}

async function repair(
  run: Run,
  job: Job,
  name: string,
  head: Head,
  { remarks, earlier, failing, blocking }: Repair,
): Promise<{ head: Head; said: string }> {
  const github = gitHubOf(run);
  const withLogs = await run.step("logs", () =>
    Promise.all(failing.map(async (check) => ({ ...check, log: check.job && (await github.jobLog(check.job)) }))),
  );
  const message = remarks.length > 0 ? "Answer the review" : "Repair CI";
  const amended = await amend(run, job, head, repairNote(numbered(remarks, earlier), withLogs), message);
  if (amended.head === head && remarks.length === 0 && blocking.length > 0)
    throw giveUp(job.ticket, `${blocking.join(", ")} fails on ${name}, and the agent changed nothing. ${amended.said}`);
  return amended;
}
