import { type Block, type Line, list, plural, type Report } from "../../../src/index.ts";
import type { ReviewData } from "../data.ts";
import { countAdvisories, inBrief, leftAlone, updateBlocks } from "./lines.ts";

const PULLS = "Open pull requests";

/** What the selection said of open pull requests, for the reports that follow it. */
export function pullBlocks({ blocks = [] }: Report): Block[] {
  return blocks.filter((block) => block.type === "list" && block.title === PULLS);
}

interface Setting {
  repo: string;
  pulls: Line[];
  knowsAdvisories: boolean;
}

/** The dry run, and the report of a night on which nothing is tried. */
export function selectionReport(data: ReviewData, { repo, pulls, knowsAdvisories }: Setting): Report<ReviewData> {
  const chosen = updateBlocks("Updates to try", data.updates, "to fix");
  const rest = leftAlone(data, repo);
  return {
    summary: summaryOf(data, knowsAdvisories),
    blocks: [...chosen.blocks, ...list(PULLS, pulls), ...rest.blocks],
    details: [...chosen.details, ...rest.details],
    data,
  };
}

function summaryOf({ updates, skipped, advisories, follow, memory }: ReviewData, knowsAdvisories: boolean): string {
  if (follow) return `Would ask to ${follow.action === "push" ? "refresh" : "merge"} #${follow.pull.number}`;
  if (updates.length > 0) return `Would update ${inBrief(updates)}`;
  const unknown = new Set(skipped.filter(({ kind }) => kind === "unknown").map(({ name }) => name)).size;
  const [pull] = memory.pulls;
  const caveats = [
    advisories.length > 0 && `${countAdvisories(advisories)} not fixed`,
    unknown > 0 && `${plural(unknown, "package")} unknown`,
    !knowsAdvisories && "advisories unknown",
  ].filter(Boolean);
  const lead = pull ? `Pull request #${pull.number} is still open` : "No update to propose";
  return [lead, ...caveats].join("; ");
}
