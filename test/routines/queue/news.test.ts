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
const ran = (states, required = []) => {
  const all = Object.entries(states).map(([name, state]) => ({ name, state }));
  const state = ["failed", "pending"].find((some) => Object.values(states).includes(some)) ?? "passed";
  return { state, all, required, failed: all.filter((check) => check.state === "failed").map(({ name }) => name) };
};
const unnamed = { reviewers: undefined };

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
  [
    "a limit excuses no objection to this commit",
    { checks: limited, remarks: [review(RABBIT, "CHANGES_REQUESTED")] },
    undefined,
  ],
  ["an optional check is running", { checks: ran({ e2e: "passed", slow: "pending" }, ["e2e"]) }, "ready"],
  ["a required check is running", { checks: ran({ e2e: "pending", slow: "passed" }, ["e2e"]) }, undefined],
  ["an optional check fails", { checks: ran({ e2e: "passed", slow: "failed" }, ["e2e"]) }, "repair"],
  [
    "it has had its repair",
    { checks: ran({ e2e: "passed", slow: "failed" }, ["e2e"]), known: { excused: ["slow"] } },
    "ready",
  ],
  ["with no rules, no check is optional", { checks: ran({ slow: "failed" }), known: { excused: ["slow"] } }, "repair"],
  [
    "a required check is hidden",
    { checks: ran({ other: "passed" }, ["e2e"]), pull: { mergeState: "unknown" } },
    undefined,
  ],
  ["by default, nobody reviews", { known: unnamed, remarks: [review("owner", "COMMENTED")] }, "ready"],
  ["by default, a review is asked for", { known: unnamed, pull: { requested: ["a"] } }, undefined],
  ["by default, a reviewer has not approved", { known: unnamed, remarks: [review("a", "COMMENTED")] }, undefined],
  [
    "by default, CodeRabbit is at work",
    { known: unnamed, checks: ran({ e2e: "passed", CodeRabbit: "pending" }, ["e2e"]) },
    undefined,
  ],
  [
    "by default, CodeRabbit saw an older commit",
    { known: unnamed, remarks: [review(RABBIT, "COMMENTED", "old")] },
    undefined,
  ],
  [
    "by default, CodeRabbit is done",
    { known: unnamed, checks: ran({ CodeRabbit: "passed" }), remarks: [review(RABBIT, "COMMENTED")] },
    "ready",
  ],
  [
    "by default, CodeRabbit owes a verdict",
    { known: unnamed, checks: ran({ CodeRabbit: "passed" }), remarks: [review(RABBIT, "APPROVED", "old")] },
    undefined,
  ],
])("%s", (_, { pull, checks, known, remarks = [] }: Record<string, never>, kind) => {
  const seen = {
    pull: {
      state: "open",
      head: "new",
      mergeable: true,
      mergeState: "clean",
      author: "owner",
      requested: [],
      ...(pull as object),
    },
    checks: { state: "passed", all: [], failed: [], limited: [], required: [], ...(checks as object) },
    remarks,
  };
  const usual = { heads: ["old", "new"], answered: [], excused: [], reviewers: [], hasSettled: true };
  expect(newsOf(seen as never, { ...usual, ...(known as object) })?.kind).toBe(kind);
});
