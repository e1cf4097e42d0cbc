import { type Block, type Line, list } from "../../base/blocks.ts";
import { clip } from "../../base/text.ts";
import { type Overview, overviewOf } from "../../schedule/overview.ts";
import { handleOf } from "../../views/run.ts";
import { gistOf, type RunRow } from "../../views/summary.ts";
import { openContext } from "../context.ts";
import { openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";

const RUNS_NAMED = 5;

export function main(flags: Flags): void {
  const overview = overviewOf(openHome(flags), () => openContext(flags).config, new Date());
  print(flags, overview, () => statusBlocks(overview));
  if (overview.configFault) process.exitCode = 2;
}

function statusBlocks({ alerts, configFault, runs, overdue, pauses, next }: Overview): Block[] {
  const alerted = new Set(alerts.flatMap((alert) => alert.runs));
  const isPending = ({ proposals }: RunRow): boolean => proposals.some(({ status }) => status === "pending");
  const failed = runs.filter(({ id, status }) => status === "failed" && !alerted.has(id));
  const trouble: Line[] = [
    ...alerts.map(({ title, message, remedy, runs: ids }): Line => {
      const named =
        ids.length > 0
          ? `\nRuns: ${ids.slice(0, RUNS_NAMED).join(", ")}${ids.length > RUNS_NAMED ? ` and ${ids.length - RUNS_NAMED} more` : ""}`
          : "";
      return [{ strong: title }, `\n${clip(message, 600)}\n${remedy}${named}`];
    }),
    ...(configFault ? [`${configFault.message}\n${configFault.remedy}`] : []),
    ...failed.map(
      ({ id, error }): Line => [{ strong: `${id} failed` }, `\n${clip(error?.message ?? "", 600)}\n${error?.remedy}`],
    ),
    ...overdue.map(
      ({ repo, routine, firesAt }): Line => [
        `${repo}: no ${routine} run since it was due, `,
        { time: firesAt },
        ". Is the service installed? ",
        { code: "sereno tick" },
        " starts it now.",
      ],
    ),
  ];
  const waiting = runs.flatMap(({ id, proposals }) =>
    proposals
      .filter(({ status }) => status === "pending")
      .map(
        ({ description, deadline }): Line => [
          { strong: id },
          `\n${description}\nUntil `,
          { time: deadline },
          ": ",
          { code: `sereno show ${handleOf(id)}` },
        ],
      ),
  );
  const rest = runs.filter((run) => !isPending(run) && run.status !== "failed");
  const blocks: Block[] = [
    ...list("Needs your attention", trouble),
    ...list("Waiting for you", waiting),
    ...list(
      "Latest runs",
      rest.map((run) => `${run.id}  ${run.status}  ${gistOf(run)}`.trimEnd()),
    ),
    ...list(
      "Paused",
      pauses.map(({ repo = "everything", until }) => [`${repo}, until `, { time: until }]),
    ),
  ];
  const calm = trouble.length + waiting.length === 0 ? "Nothing waits for you. " : "";
  return [
    ...blocks,
    { type: "text", text: next ? [`${calm}The next start is `, { time: next }, "."] : `${calm}Nothing is scheduled.` },
  ];
}
