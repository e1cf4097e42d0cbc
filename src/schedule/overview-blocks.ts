// An overview in words, for `status` and the page's inbox.
import { type Block, type Line, list } from "../base/blocks.ts";
import { clip, plural } from "../base/text.ts";
import type { RunRow } from "../views/summary.ts";
import type { Overview } from "./overview.ts";

/** Something wrong, and the runs that it is about. */
export interface Trouble {
  text: Line;
  runs: string[];
}

const RUNS_NAMED = 5;
const LONGEST_MESSAGE = 600;

export function troublesOf({ alerts, configFault, runs, overdue }: Overview): Trouble[] {
  const alerted = new Set(alerts.flatMap((alert) => alert.runs));
  const failed = runs.filter(({ id, status }) => status === "failed" && !alerted.has(id));
  return [
    ...alerts.map(({ title, message, remedy, runs: ids }) => {
      const more = ids.length > RUNS_NAMED ? ` and ${ids.length - RUNS_NAMED} more` : "";
      const named = ids.length > 0 ? `\nRuns: ${ids.slice(0, RUNS_NAMED).join(", ")}${more}` : "";
      return { text: [{ strong: title }, `\n${clip(message, LONGEST_MESSAGE)}\n${remedy}${named}`], runs: ids };
    }),
    ...(configFault ? [{ text: `${configFault.message}\n${configFault.remedy}`, runs: [] }] : []),
    ...failed.map(({ id, error }) => ({
      text: [{ strong: `${id} failed` }, `\n${clip(error?.message ?? "", LONGEST_MESSAGE)}\n${error?.remedy}`],
      runs: [id],
    })),
    ...overdue.map(({ repo, routine, firesAt }) => ({
      text: [
        `${repo}: no ${routine} run since it was due, `,
        { time: firesAt },
        ". Is the service installed? ",
        { code: "sereno tick" },
        " starts it now.",
      ],
      runs: [],
    })),
  ];
}

/** Those that neither failed nor wait for a decision. */
export function quietRuns({ runs }: Overview): RunRow[] {
  return runs.filter((run) => run.status !== "failed" && run.proposals.every(({ status }) => status !== "pending"));
}

export function leftOutText({ leftOut }: Overview): string {
  return `${plural(leftOut, "more run")} ended with no failure`;
}

/** The pauses, and the next start. */
export function outlookBlocks({ pauses, next, configFault }: Overview, isCalm: boolean): Block[] {
  const calm = isCalm ? "Nothing waits for you. " : "";
  const unscheduled = [`${calm}Nothing is scheduled: `, { code: "sereno init" }, " sets up the nights."];
  return [
    ...list(
      "Paused",
      pauses.map(({ repo = "everything", until }) => [`${repo}, until `, { time: until }]),
    ),
    {
      type: "text",
      text: next
        ? [`${calm}The next start is `, { time: next }, "."]
        : configFault
          ? "Nothing starts until the config is mended."
          : unscheduled,
    },
  ];
}
