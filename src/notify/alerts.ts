// One cause is one notice, however many runs it stops.
import type { Block } from "../base/blocks.ts";
import { digest } from "../base/digest.ts";
import type { Problem } from "../base/problem.ts";
import { audienceOf } from "../config/audience.ts";
import type { Config } from "../config/config.ts";
import type { Repo } from "../config/schema.ts";
import { age, claimAlert, QUIET_MS, SHOWN_MS } from "../store/alerts.ts";
import type { Context } from "../store/home.ts";
import { withLock } from "../store/lock.ts";
import type { Alarm, Notice } from "../store/records/notice.ts";
import { toFault } from "../store/tries.ts";
import { type Delivery, Outbox, sideChannels } from "./outbox.ts";
import { send } from "./send.ts";

const HOME = "home";

export function channelsOf(config: Config, repo?: Repo): Notice["via"][] {
  return audienceOf(config, repo) ? ["slack"] : sideChannels(config);
}

export function alarmBlocks({ title, message, remedy }: Alarm): Block[] {
  const [first = "", ...rest] = message.split("\n");
  const output: Block[] = rest.length > 0 ? [{ type: "code", title: "Details", text: rest.join("\n") }] : [];
  return [{ type: "heading", text: title }, { type: "text", text: first }, ...output, { type: "text", text: remedy }];
}

/** Sends an alarm, unless the same people have lately been told of its cause. */
export async function sendAlarm(
  context: Context,
  notice: Notice,
  alarm: Alarm,
  run?: { id: string; repo: Repo; more: Block[] },
): Promise<Delivery> {
  const { home, config } = context;
  const to = audienceOf(config, run?.repo)?.to;
  const reader = notice.via === "slack" ? to : notice.via;
  const mine = digest([run?.id, notice.key]).slice(0, 16);
  if (!claimAlert(home, alarm, { run: run?.id, reader: reader ?? "", notice: mine })) return { status: "merged" };
  return send(
    config,
    notice,
    run?.id,
    [...alarmBlocks(alarm), ...(run?.more ?? [])],
    to === undefined ? undefined : { to },
  );
}

/** Queues a notice of a problem that no run can carry. */
export function raise({ home, config }: Context, title: string, problem: Problem, code: string): void {
  if (home.notices.read().some(({ alarm, createdAt }) => alarm?.code === code && age(createdAt) < QUIET_MS)) return;
  home.prepare();
  const alarm = { ...toFault(problem), title, code };
  const key = `${code}/${Math.floor(Date.now() / QUIET_MS)}`;
  new Outbox(config, home.notices, HOME).add(
    channelsOf(config).map((via) => ({ key: `${key}/${via}`, kind: "failure", via, alarm })),
  );
}

export async function deliverHomeNotices(context: Context): Promise<void> {
  const { home, config } = context;
  const outbox = new Outbox(config, home.notices, "sereno itself");
  if (!outbox.next(() => false)) return;
  await withLock(home.at("locks", "notices"), async () => {
    for (let next = outbox.next(() => false); next; next = outbox.next(() => false)) {
      const notice = next;
      await outbox.attempt(notice, async () =>
        notice.alarm ? sendAlarm(context, notice, notice.alarm) : { status: "dropped" },
      );
    }
    home.notices.replace((notices) => notices.filter(({ createdAt }) => age(createdAt) < SHOWN_MS));
  });
}
