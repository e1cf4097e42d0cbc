import { expect, test } from "vitest";
import { newsOf } from "../../../routines/queue/news.ts";

const RABBIT = "coderabbitai[bot]";
const review = (author, verdict, commit = "new", body = "") => ({
  kind: "review",
  id: "1",
  author,
  verdict,
  commit,
  body,
});
const limited = { limited: ["CodeRabbit"] };

test.each([
  ["green, with nobody to wait for", {}, "ready"],
  ["checks are running", { checks: { state: "pending" } }, undefined],
  ["no check has started yet", { checks: { state: "none" }, known: { hasSettled: false } }, undefined],
  ["no check ever starts", { checks: { state: "none" } }, "ready"],
  ["checks are hidden, and not clean", { checks: { state: "unknown" }, pull: { mergeState: "unstable" } }, undefined],
  ["the rules want a review", { pull: { mergeState: "blocked" } }, undefined],
  ["the rules want it up to date", { pull: { mergeState: "behind" } }, "behind"],
  ["mergeability is being worked out", { pull: { mergeable: null } }, undefined],
  ["GitHub lags behind a push", { pull: { head: "old" }, known: { hasSettled: false } }, undefined],
  ["someone else pushed", { pull: { head: "theirs" } }, "moved"],
  ["someone else merged", { pull: { state: "merged" } }, "merged"],
  [
    "the approval is of an older commit",
    { known: { reviewers: ["a"] }, remarks: [review("a", "APPROVED", "old")] },
    undefined,
  ],
  ["the approval is of this commit", { known: { reviewers: ["A"] }, remarks: [review("a", "APPROVED")] }, "ready"],
  ["a collaborator still objects", { remarks: [review("a", "CHANGES_REQUESTED", "old")] }, undefined],
  [
    "a limit excuses its bot",
    { checks: limited, known: { reviewers: [RABBIT] }, remarks: [review(RABBIT, "CHANGES_REQUESTED", "old")] },
    "ready",
  ],
  ["a limit excuses no person", { checks: limited, known: { reviewers: [RABBIT, "a"] } }, undefined],
  ["a limit excuses no other bot", { checks: limited, known: { reviewers: ["other[bot]"] } }, undefined],
  ["a person's review has words", { remarks: [review("a", "COMMENTED", "new", "Why?")] }, "repair"],
  ["a bot says thanks", { remarks: [{ kind: "line", id: "2", thread: "1", author: RABBIT, body: "Thanks" }] }, "ready"],
])("%s", (_, { pull, checks, known, remarks = [] }: Record<string, never>, kind) => {
  const seen = {
    pull: { state: "open", head: "new", mergeable: true, mergeState: "clean", ...(pull as object) },
    checks: { state: "passed", all: [], limited: [], ...(checks as object) },
    remarks,
  };
  const usual = { heads: ["old", "new"], answered: [], reviewers: [], hasSettled: true };
  expect(newsOf(seen as never, { ...usual, ...(known as object) })?.kind).toBe(kind);
});
