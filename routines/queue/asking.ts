// The proposals on an open pull request: each push, and the merge.
import {
  type Line,
  mergePullRequest,
  type Outcome,
  postComment,
  pushCommit,
  type Run,
  shortCommit,
} from "../../src/index.ts";
import { CODERABBIT } from "../shared/trust.ts";
import type { Ready } from "./news.ts";
import { keepBooks, stopIfFailed, tell } from "./ticket.ts";
import { amend, type Head, handoffOf, type Job, termsOf } from "./work.ts";

export interface Target {
  number: number;
  branch: string;
}

/** Gives what was pushed, which a revision may have changed. */
export async function proposePush(
  run: Run,
  job: Job,
  { number, branch }: Target,
  from: Head,
  first: Head,
): Promise<Head | "rejected" | "stale"> {
  const { ticket } = job;
  for (let [round, to] = [1, first]; ; round++) {
    await tell(run, ticket, `a further commit for PR #${number}`, handoffOf(to));
    const outcome = await run.propose(round === 1 ? "push" : `push-${round}`, {
      effect: pushCommit(to, { pull: number, branch, expected: from.commit, mandate: ticket.mandate }),
      ...termsOf(to),
      through: true,
    });
    stopIfFailed(outcome);
    if (outcome.status === "applied") return to;
    if (outcome.status !== "revised") return outcome.status === "rejected" ? "rejected" : "stale";
    to = (await amend(run.scope(`redo-${round}`), job, to, outcome.note ?? "")).head;
  }
}

/** `toldOf` holds the commits of which the pull request already says that nobody reviewed them. */
export async function proposeMerge(
  run: Run,
  { ticket, options }: Job,
  { number, branch }: Target,
  head: Head,
  { checks, approvers, isReviewed }: Ready,
  toldOf: Set<string>,
): Promise<Outcome> {
  const { commit, flag } = head;
  const why = checks.limited.length > 0 ? `: ${checks.limited.join(", ")} was rate-limited` : "";
  const nobody: Line = [
    { strong: `Nobody ${isReviewed ? "approved" : "reviewed"} ${shortCommit(commit)} on GitHub` },
    `${why}.`,
  ];
  if (approvers.length === 0 && why && !toldOf.has(commit)) {
    toldOf.add(commit);
    await keepBooks(run, "unreviewed", ticket, postComment(number, [{ type: "text", text: nobody }]));
  }
  const passed = checks.all.filter(({ state }) => state === "passed").map(({ name }) => name);
  await tell(run, ticket, `PR #${number} is ready to merge`, {
    blocks: [
      {
        type: "facts",
        facts: [
          ["Passed on GitHub", passed.join(", ") || "no check was reported"],
          ["Approved by", approvers.join(", ") || "nobody"],
        ],
      },
      ...handoffOf(head).blocks,
    ],
    unknown: checks.state === "unknown" ? ["The token may not see GitHub's check runs."] : [],
  });
  const { merge: method, reviewers = [CODERABBIT] } = options;
  const { mandate } = ticket;
  const terms = termsOf(head);
  const outcome = await run.propose("merge", {
    effect: mergePullRequest({ pull: number, branch, commit, method, flag, mandate, reviewers, approvers }),
    ...terms,
    risk: [...(approvers.length > 0 ? [] : [nobody]), ...terms.risk],
  });
  stopIfFailed(outcome);
  return outcome;
}
