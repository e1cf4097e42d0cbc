// From an open pull request to its merge, a round at a time.
import { Problem, plural, type Run } from "../../src/index.ts";
import { startRetroIfDue } from "../retro/due.ts";
import { proposeMerge, proposePush, type Target } from "./asking.ts";
import { type Known, keyOf } from "./news.ts";
import { repair, reply } from "./repair.ts";
import { tell } from "./ticket.ts";
import { awaitNews } from "./watch.ts";
import { amend, catchUp, follow, giveUp, type Head, handoffOf, type Job } from "./work.ts";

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
  let [head, spent, whyStale] = [first, 0, ""];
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
      // Only now, since a merge also goes stale when someone else makes it.
      if (spent > options.rounds) throw giveUp(ticket, `${name} could not be merged. ${whyStale}`);
      const { status, note = "" } = await proposeMerge(run, job, pull, head, news, toldOf);
      if (status === "applied") return afterMerge(run, job, `${name} is merged`, head);
      if (status === "rejected") return tell(run, ticket, `the merge was rejected, and ${name} stays open`);
      if (status === "revised") next = (await amend(run, job, head, note)).head;
      else [spent, whyStale] = [spent + 1, note];
    } else if (news.kind === "repair" && spent >= options.rounds && news.remarks.length + news.blocking.length === 0) {
      // No round is left for checks that the merge can do without.
    } else if (++spent > options.rounds) {
      throw giveUp(ticket, `${name} still needs work after ${plural(options.rounds, "round")}, and stays open`);
    } else if (news.kind === "moved") {
      head = await follow(run, pull.branch, head);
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
