import { BadInput } from "../../base/problem.ts";
import { DAY, timestamp } from "../../base/time.ts";
import { ownerOf } from "../../schedule/start.ts";
import { openContext } from "../context.ts";
import { parseMoment } from "../moment.ts";
import { type Flags, print } from "../output.ts";
import { namedRepo } from "../repo.ts";

/** A past pause is kept this long, so that its nights are never counted as missed. */
const KEPT_MS = 400 * DAY;

export async function main(flags: Flags & { until?: string; end?: boolean }, repo: string | undefined): Promise<void> {
  const context = openContext(flags);
  const { home, config } = context;
  if (repo !== undefined) namedRepo(config, repo);
  if (!flags.until && !flags.end)
    throw new BadInput("A pause needs an end.", "Add --until DATE, or --end to end one now.");
  const now = timestamp();
  const until = flags.until && parseMoment(flags.until, config.timezone).toISOString();
  if (until && until <= now)
    throw new BadInput(
      `--until ${flags.until} has already passed.`,
      "Give the day on which sereno should start again.",
    );

  const by = await ownerOf(context);
  home.prepare();
  const pauses = home.pauses.update((saved) => {
    saved.splice(0, saved.length, ...saved.filter((pause) => Date.parse(pause.until) > Date.now() - KEPT_MS));
    for (const pause of saved)
      if (pause.until > now && (pause.repo === repo || (flags.end && !repo))) pause.until = now;
    if (until) saved.push({ repo, from: now, until, by });
    return saved.filter((pause) => pause.until > now);
  });
  const what = repo ?? "Everything";
  const all = pauses.find((pause) => !pause.repo);
  const ended = all
    ? [`${what} is still under the pause of everything, until `, { time: all.until }, "."]
    : `${what} goes on from the next scheduled start.`;
  print(flags, pauses, () => [
    {
      type: "text",
      text: until ? [`${what} is paused until `, { time: until }, ". Decisions are still carried out."] : ended,
    },
  ]);
}
