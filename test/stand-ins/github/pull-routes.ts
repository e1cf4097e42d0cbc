import { json, type Reply } from "../faults.ts";
import { updateIssue } from "./issue-routes.ts";
import { mergeableState, mergePull, type NewPull, openPull } from "./merging.ts";
import { ApiError, checkText, found, invalid, type Pull } from "./records.ts";
import { type Ask, listed, paged, type Routes, requireWrite } from "./routing.ts";
import { links, pageOf, pullJson, reviewCommentJson, reviewJson, userJson } from "./shapes.ts";

const pullOf = ({ repo, params }: Ask): Pull => repo.pull(params.n);

/** A new pull request's `mergeable` is not known yet, nor is a closed one's. */
async function wholePull({ repo }: Ask, pull: Pull, status = 200): Promise<Reply> {
  const isKnown = status === 200 && pull.state === "open" && pull.computing-- <= 0;
  const [state, files, commits] = await Promise.all([
    isKnown ? mergeableState(repo, pull) : "unknown",
    repo.git.changedFiles(pull.baseSha, pull.headSha),
    repo.git.commitsBetween(pull.baseSha, pull.headSha),
  ]);
  const sum = (key: "additions" | "deletions") => files.reduce((total, file) => total + file[key], 0);
  const details = {
    mergeable: isKnown ? state !== "dirty" : null,
    mergeable_state: state,
    merged: pull.merged,
    merged_by: pull.mergedBy ? userJson(repo.hub, pull.mergedBy) : null,
    maintainer_can_modify: false,
    additions: sum("additions"),
    deletions: sum("deletions"),
    changed_files: files.length,
    commits: commits.length,
    comments: pull.comments.length,
    review_comments: pull.reviewComments.length,
  };
  return json({ ...pullJson(repo, pull), ...details }, status);
}

export const pullRoutes: Routes = {
  "GET /pulls"(ask) {
    const { repo, call } = ask;
    const { head, base } = call.query;
    // A head without its owner is ignored.
    const pulls = listed(repo.pulls, call.query)
      .filter((pull) => !head?.includes(":") || head === `${repo.owner}:${pull.head}`)
      .filter((pull) => !base || base === pull.base);
    return paged(ask, pulls, (pull) => pullJson(repo, pull));
  },
  "POST /pulls": async (ask) =>
    wholePull(ask, await openPull(ask.repo, ask.call.args as unknown as NewPull, ask.login), 201),
  "GET /pulls/:n": (ask) => wholePull(ask, pullOf(ask)),
  "PATCH /pulls/:n"(ask) {
    const pull = pullOf(ask);
    if (pull.merged && ask.call.args.state === "open") throw invalid("PullRequest", { field: "state" });
    updateIssue(ask);
    return wholePull(ask, pull);
  },
  async "PUT /pulls/:n/merge"(ask) {
    requireWrite(ask);
    const sha = await mergePull(ask.repo, pullOf(ask), ask.call.args, ask.login);
    return json({ sha, merged: true, message: "Pull Request successfully merged" });
  },
  async "GET /pulls/:n/files"(ask) {
    const { baseSha, headSha } = pullOf(ask);
    const files = await ask.repo.git.changedFiles(baseSha, headSha);
    return paged(ask, files, (file) => ({ ...file, ...links(pageOf(ask.repo, `/${headSha}`), "blob raw contents") }));
  },

  "GET /pulls/:n/requested_reviewers": (ask) =>
    json({ users: pullOf(ask).reviewers.map((login) => userJson(ask.repo.hub, login)), teams: [] }),
  "POST /pulls/:n/requested_reviewers"(ask) {
    requireWrite(ask);
    const [pull, logins] = [pullOf(ask), (ask.call.args.reviewers ?? []) as string[]];
    if (logins.includes(pull.user)) throw new ApiError(422, "Review cannot be requested from pull request author.");
    if (!logins.every((login) => ask.repo.permissions.has(login))) {
      throw new ApiError(422, "Reviews may only be requested from collaborators.");
    }
    pull.reviewers = [...new Set([...pull.reviewers, ...logins])];
    return json(pullJson(ask.repo, pull), 201);
  },
  "GET /pulls/:n/reviews": (ask) =>
    paged(ask, pullOf(ask).reviews, (review) => reviewJson(ask.repo, pullOf(ask), review)),
  "GET /pulls/:n/comments": (ask) =>
    paged(ask, pullOf(ask).reviewComments, (comment) => reviewCommentJson(ask.repo, pullOf(ask), comment)),
  "POST /pulls/:n/comments/:id/replies"(ask) {
    const [{ repo, call, login, params }, pull] = [ask, pullOf(ask)];
    checkText("PullRequestReviewComment", call.args, "body");
    const first = found(pull.reviewComments.find(({ id }) => id === Number(params.id)));
    if (first.inReplyTo) throw invalid("PullRequestReviewComment", { code: "invalid", field: "in_reply_to" });
    // GitHub wraps each reply in an empty review.
    const review = { ...repo.write(pull, login, ""), state: "COMMENTED" as const, commit: pull.headSha };
    const reply = {
      ...first,
      ...repo.write(pull, login, String(call.args.body)),
      inReplyTo: first.id,
      reviewId: review.id,
    };
    pull.reviews.push(review);
    pull.reviewComments.push(reply);
    return json(reviewCommentJson(repo, pull, reply), 201);
  },
};
