// With many repositories, a morning is one message, and each run's notice goes in its thread.
import { type Block, list } from "../base/blocks.ts";
import { digest } from "../base/digest.ts";
import { plural } from "../base/text.ts";
import { timestamp } from "../base/time.ts";
import { audienceOf } from "../config/audience.ts";
import { Document } from "../store/document.ts";
import type { Context } from "../store/home.ts";
import { withLock } from "../store/lock.ts";
import type { Checkpoint } from "../store/records/checkpoint.ts";
import { type Morning, morning } from "../store/records/notice.ts";
import { toSlack } from "../views/slack.ts";
import type { Place } from "./send.ts";
import { postOnce, updateMessage } from "./slack/messages.ts";

const MANY_REPOS = 3;

type Entry = Morning["runs"][string];

/** The name of the summary that this run's notices belong under, if any. */
export function morningOf({ config }: Context, { trigger, period }: Checkpoint, to: string): string | undefined {
  if (trigger !== "schedule" || !period) return undefined;
  const sharing = new Set(
    config.jobs.filter(({ cron, repo }) => cron && audienceOf(config, repo)?.to === to).map(({ repo }) => repo.name),
  );
  return (config.slack.summary ?? sharing.size >= MANY_REPOS) ? `${period.slice(0, 10)}-${to}` : undefined;
}

/** Puts a run's line in the summary, which is posted by the first run and edited by the rest. Gives its thread. */
export function enterInMorning({ home, config }: Context, name: string, run: string, entry: Entry): Promise<Place> {
  const stored = new Document<Morning>(home.at("mornings", `${name}.json`), () => morning, {
    empty: () => ({ runs: {} }),
    renewable: true,
  });
  return withLock(home.at("locks", "morning"), async () => {
    const { firstTriedAt, message: posted } = stored.read();
    const runs = stored.update((saved) => {
      saved.firstTriedAt ??= timestamp();
      return Object.assign(saved.runs, { [run]: entry });
    });
    const content = toSlack(summaryBlocks(name.slice(0, 10), Object.values(runs)));
    const message =
      posted ?? (await postOnce(config, { key: digest([home.path, name]), to: name.slice(11), firstTriedAt }, content));
    stored.update((saved) => Object.assign(saved, { message }));
    if (firstTriedAt) await updateMessage(config, message, content);
    return { to: message.channel, thread: message.ts };
  });
}

function summaryBlocks(date: string, entries: Entry[]): Block[] {
  const sorted = entries.toSorted((a, b) => (a.repo < b.repo ? -1 : 1));
  const waiting = sorted.filter(({ status }) => status === "pending");
  const others = sorted.filter(({ status }) => status !== "pending");
  return [
    { type: "heading", text: `sereno, ${date}: ${plural(waiting.length, "proposal waits", "proposals wait")}` },
    ...list(
      "Waiting for you",
      waiting.map(({ repo, summary }) => [{ strong: repo }, ` ${summary}`]),
    ),
    ...list(
      "No answer needed",
      others.map(({ repo, summary, status }) => [{ strong: repo }, ` ${summary} (${status})`]),
    ),
    { type: "text", text: "Each one is in this thread." },
  ];
}
