import { type Block, type Line, plural, type Report } from "../../../src/index.ts";
import type { Chosen, Repaired, ReviewData } from "../data.ts";
import { someOf } from "../names.ts";
import { type Blamed, faultOf } from "../trial/outcome.ts";
import type { Failure } from "../trial/trials.ts";
import { bounded, countAdvisories, fixedBlocks, inBrief, leftAlone, moveOf, updateBlocks } from "./lines.ts";
import { pullBlocks } from "./selection.ts";

const LINES_UP_FRONT = 8;
const CULPRITS_UP_FRONT = 3;

export interface Story {
  chosen: Chosen;
  repo: string;
  culprits: Blamed[];
  churn: string[];
  /** Said first, such as what a revision did. */
  remark?: Line | undefined;
  repair?: { blocks: Block[]; record?: Repaired } | undefined;
}

/** What the checks showed: the updates that passed together, and those that were left out. */
export function trialReport(
  data: ReviewData,
  { chosen, repo, culprits, churn, remark, repair }: Story,
): Report<ReviewData> {
  const passed = updateBlocks("Updates", data.updates, "fixes");
  const rest = leftAlone(data, repo);
  const evidence = culprits.map((culprit, i) =>
    failureBlocks(someOf(culprit.unit.map(moveOf)), culprit.failure, i < CULPRITS_UP_FRONT),
  );
  return {
    summary: summaryOf(data, culprits),
    blocks: [
      ...(remark ? [{ type: "text", text: remark } as const] : []),
      ...passed.blocks,
      ...(repair?.blocks ?? []),
      ...bounded(
        "Left out",
        culprits.map((culprit) => `${someOf(culprit.unit.map(moveOf))} ${faultOf(culprit)}`),
        8,
      ),
      ...evidence.flatMap(({ blocks }) => blocks),
      ...pullBlocks(chosen),
      ...rest.blocks,
    ],
    details: [
      ...passed.details,
      ...evidence.slice(0, 10).flatMap(({ details }) => details),
      ...fixedBlocks(data.updates),
      ...(churn.length > 5 ? bounded("Lockfile entries changed outside these updates", churn, 200) : []),
      ...rest.details,
    ],
    unknown: chosen.unknown,
    data: { ...data, repaired: repair?.record },
  };
}

function summaryOf({ updates, follow }: ReviewData, culprits: Blamed[]): string {
  const failed = culprits.flatMap(({ unit }) => unit);
  if (updates.length === 0) {
    return failed.length > 0
      ? `Nothing to propose: ${someOf(
          failed.map(({ name, to }) => `${name} ${to}`),
          3,
        )} failed`
      : "Nothing left to propose";
  }
  const fixes = updates.flatMap((update) => update.fixes);
  const lead = follow ? `Refresh #${follow.pull.number}, which conflicts: update` : "Update";
  return `${lead} ${inBrief(updates)}${fixes.length > 0 ? `, fixing ${countAdvisories(fixes)}` : ""}${failed.length > 0 ? `; ${failed.length} left out` : ""}`;
}

/** The checks fail at the start commit, so no package is named as a cause. */
export function brokenReport(data: ReviewData, failure: Failure, chosen: Chosen, repo: string): Report<ReviewData> {
  const evidence = failureBlocks("The start commit", failure, true);
  const rest = leftAlone(data, repo);
  const text = `${plural(chosen.data.updates.length, "update")} will be tried once the checks pass. If they pass outside sereno, see the repository's setup, copy, env and sandbox keys.`;
  return {
    summary: "The checks fail without any update",
    blocks: [
      {
        type: "text",
        text: [{ code: failure.command }, ` fails at the start commit, so no package is to blame. ${text}`],
      },
      ...evidence.blocks,
      ...pullBlocks(chosen),
      ...rest.blocks,
    ],
    details: [...evidence.details, ...rest.details],
    unknown: chosen.unknown,
    data,
  };
}

export function mergeReport(data: ReviewData, number: number, updates: ReviewData["updates"]): Report<ReviewData> {
  const { blocks, details } = updateBlocks("Updates", updates, "fixes");
  return { summary: `Merge #${number}: update ${inBrief(updates)}`, blocks, details, data };
}

function failureBlocks(
  subject: string,
  { command, lines }: Failure,
  upFront: boolean,
): { blocks: Block[]; details: Block[] } {
  const all = lines.split("\n").filter((line) => !/^> /.test(line));
  const code = (shown: string[]): Block[] =>
    shown.join("").trim() ? [{ type: "code", title: `${subject}: ${command}`, text: shown.join("\n") }] : [];
  const isShort = upFront && all.length <= LINES_UP_FRONT;
  return {
    blocks: upFront ? code(isShort ? all : [...all.slice(0, LINES_UP_FRONT), "…"]) : [],
    details: isShort ? [] : code(all),
  };
}
