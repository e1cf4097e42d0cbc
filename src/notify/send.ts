import type { Block } from "../base/blocks.ts";
import { digest } from "../base/digest.ts";
import type { Config } from "../config/config.ts";
import type { Notice } from "../store/records/notice.ts";
import { blocksToPlain, titleOf } from "../views/plain.ts";
import { escapeText, toSlack } from "../views/slack.ts";
import { showOnDesktop } from "./desktop.ts";
import type { Delivery } from "./outbox.ts";
import { type Posting, postOnce } from "./slack/messages.ts";
import { postWebhook } from "./webhook.ts";

/** Where a Slack message goes. */
export type Place = Pick<Posting, "to" | "thread">;

export function postingOf(notice: Notice, run: string | undefined, place: Place): Posting {
  return { ...place, key: idOf(notice, run), firstTriedAt: notice.firstTriedAt };
}

function idOf({ key, createdAt }: Notice, run: string | undefined): string {
  return digest([run, key, createdAt]).slice(0, 32);
}

/** Sends blocks the notice's way. It is dropped if that way has since left the config. */
export async function send(
  config: Config,
  notice: Notice,
  run: string | undefined,
  blocks: Block[],
  place?: Place,
): Promise<Delivery> {
  if (notice.via === "slack") {
    return place
      ? { message: await postOnce(config, postingOf(notice, run, place), toSlack(blocks)) }
      : { status: "dropped" };
  }
  const title = titleOf(blocks);
  const text = blocksToPlain(blocks.filter(({ type }) => type !== "heading"));
  if (notice.via === "desktop") await showOnDesktop(title, text);
  // `text` is what chat services show, and some read mentions in it.
  else if (config.webhook)
    await postWebhook(config.webhook, {
      id: idOf(notice, run),
      kind: notice.kind,
      title,
      text: escapeText(`${title}\n${text}`),
      run,
    });
  else return { status: "dropped" };
  return {};
}
