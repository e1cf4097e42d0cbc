import type { Block } from "../base/blocks.ts";
import { shortCommit } from "../base/text.ts";
import { cloneOf } from "../github/connect.ts";
import type { Context } from "../store/home.ts";
import type { Proposal } from "../store/records/proposal.ts";
import { proofsOf, type RunRecords } from "../views/records.ts";
import type { Attachment } from "./wanted.ts";

const FILES_SHOWN = 8;
const FAILURES_SHOWN = 2;

/** What goes in a proposal's thread. */
export async function attachmentBlocks(
  context: Context,
  records: RunRecords,
  proposal: Proposal,
  part: Attachment,
): Promise<Block[]> {
  const { repo, start } = records.checkpoint;
  const title = (text: string): Block => ({ type: "heading", text: `${repo.name}: ${text}` });
  if (part === "details") return [title("details"), ...(records.reports[proposal.report]?.details ?? [])];
  if (part === "log") {
    const failures = proofsOf(records).flatMap(({ commit, failure }): Block[] =>
      failure
        ? [{ type: "code", title: `${failure.command} failed on ${shortCommit(commit)}`, text: failure.lines }]
        : [],
    );
    return [title("failing log"), ...failures.slice(-FAILURES_SHOWN)];
  }
  const patch = await cloneOf(context, repo).diff(start?.commit ?? "", proposal.effect.commit ?? "");
  // Shortest first, so that a lockfile cannot crowd out the lines that a person would read.
  const files = patch
    .split(/^diff --git /m)
    .slice(1)
    .sort((a, b) => a.length - b.length);
  const more: Block[] =
    files.length > FILES_SHOWN
      ? [{ type: "text", text: [`… and ${files.length - FILES_SHOWN} more files: `, { code: "sereno diff" }] }]
      : [];
  return [title("diff"), ...files.slice(0, FILES_SHOWN).map(fileBlock), ...more];
}

function fileBlock(patch: string): Block {
  const [names = "", ...lines] = patch.split("\n", 400);
  const firstHunk = Math.max(
    0,
    lines.findIndex((line) => line.startsWith("@@")),
  );
  return { type: "code", title: names.replace(/^.* "?b\//, ""), text: lines.slice(firstHunk).join("\n") };
}
