import { type Block, type Line, list } from "../../base/blocks.ts";
import { type Overview, overviewOf } from "../../schedule/overview.ts";
import { leftOutText, outlookBlocks, quietRuns, troublesOf } from "../../schedule/overview-blocks.ts";
import { handleOf } from "../../views/handle.ts";
import { gistOf } from "../../views/summary.ts";
import { openContext } from "../context.ts";
import { openHome } from "../home.ts";
import { type Flags, print } from "../output.ts";

export function main(flags: Flags): void {
  const overview = overviewOf(openHome(flags), () => openContext(flags).config, new Date());
  print(flags, overview, () => statusBlocks(overview));
  if (overview.configFault) process.exitCode = 2;
}

function statusBlocks(overview: Overview): Block[] {
  const trouble = troublesOf(overview).map(({ text }) => text);
  const waiting = overview.runs.flatMap(({ id, proposals }) =>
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
  const more: Line[] = overview.leftOut > 0 ? [[`${leftOutText(overview)}: `, { code: "sereno runs" }]] : [];
  return [
    ...list("Needs your attention", trouble),
    ...list("Waiting for you", waiting),
    ...list("Latest runs", [
      ...quietRuns(overview).map((run) => `${run.id}  ${run.status}  ${gistOf(run)}`.trimEnd()),
      ...more,
    ]),
    ...outlookBlocks(overview, trouble.length + waiting.length === 0),
  ];
}
