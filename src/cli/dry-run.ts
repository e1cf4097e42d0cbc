import { type Block, list } from "../base/blocks.ts";
import { shortCommit } from "../base/text.ts";
import type { Report } from "../engine/api.ts";
import { makeLook } from "../engine/look.ts";
import { cloneOf } from "../github/connect.ts";
import type { Plan } from "../schedule/plan.ts";
import { takenBy } from "../schedule/take.ts";
import type { Context } from "../store/home.ts";
import { type Flags, print, say } from "./output.ts";

/** The routine's choosing alone. It may fill caches, and starts no run. */
export async function dryRun(
  flags: Flags,
  context: Context,
  { job, routine, options, now, idOf }: Plan,
): Promise<void> {
  const { repo } = job;
  context.home.prepare();
  const clone = cloneOf(context, repo);
  const start = await clone.start({ allowStale: true });
  const progress = (text: string): void => void (process.stderr.isTTY && say(`· ${text}`));
  const look = makeLook(context, {
    byHand: true,
    repo,
    routine: routine.name,
    clone,
    start,
    now,
    progress,
    takenBy: takenBy(context, job, routine),
  });
  const chosen: Report = (await routine.select?.(look, options)) ?? {
    summary: `${routine.name} does not say beforehand what it would do`,
  };
  const { summary, blocks = [], details = [], unknown = [], data } = chosen;
  const fields = typeof data === "object" && !Array.isArray(data) ? data : { data };
  const source = start.from === "unreachable" ? " (the local copy: the remote could not be reached)" : "";
  print(
    flags,
    { runId: routine.queue ? undefined : idOf(0), startCommit: start.commit, summary, unknown, ...fields },
    (): Block[] => [
      { type: "heading", text: `${repo.name}: ${summary}` },
      ...blocks,
      ...list("Unknown", unknown),
      ...details,
      {
        type: "text",
        text: `A dry run, from ${shortCommit(start.commit)} on ${start.base}${source}. Nothing was changed or tested.`,
      },
    ],
  );
}
