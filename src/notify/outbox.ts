import { setTimeout as sleep } from "node:timers/promises";
import { asProblem } from "../base/problem.ts";
import { timestamp } from "../base/time.ts";
import type { Config } from "../config/config.ts";
import { Damaged, type Document } from "../store/document.ts";
import type { Alarm, Notice } from "../store/records/notice.ts";
import { isDue, recordFailure } from "../store/tries.ts";
import { NoDesktop } from "./desktop.ts";

/** How long Slack may go on with a post after its sender was killed. */
const IN_FLIGHT_MS = 5_000;

export type NewNotice = Pick<Notice, "key" | "kind" | "via" | "about" | "alarm">;
/** What a try changes in its notice. With no `status`, it was sent. */
export type Delivery = Partial<Pick<Notice, "status" | "message" | "shows" | "inheritedAt">>;

/** The ways to the owner that do not need Slack. */
export function sideChannels(config: Config): Notice["via"][] {
  return config.webhook ? ["desktop", "webhook"] : ["desktop"];
}

/** The notices of one run, or of the home, each with its own attempts. One process at a time delivers from it. */
export class Outbox {
  readonly #config: Config;
  readonly #notices: Document<Notice[]>;
  /** Names what the notices are about, in a fallback. */
  readonly #subject: string;
  readonly #tried = new Set<string>();

  constructor(config: Config, notices: Document<Notice[]>, subject: string) {
    this.#config = config;
    this.#notices = notices;
    this.#subject = subject;
  }

  /** A key that is there already is left as it is. */
  add(wanted: NewNotice[]): void {
    const known = new Set(this.#notices.read().map(({ key }) => key));
    if (wanted.some(({ key }) => !known.has(key))) this.#notices.update((notices) => append(notices, wanted));
  }

  /** The next notice that is due and has not had its try in this pass. */
  next(isHeld: (notice: Notice) => boolean): Notice | undefined {
    const isReady = (notice: Notice): boolean =>
      notice.status === "pending" && isDue(notice) && !this.#tried.has(notice.key);
    return this.#notices.read().find((notice) => isReady(notice) && !isHeld(notice));
  }

  /** `send` gets the notice as it was before this try, so `firstTriedAt` tells it to look before it posts. */
  async attempt(notice: Notice, send: () => Promise<Delivery>): Promise<void> {
    this.#tried.add(notice.key);
    await letLand(notice);
    this.#change(notice, (saved) => {
      saved.sendingSince = timestamp();
      saved.firstTriedAt ??= saved.sendingSince;
    });
    try {
      const { status = "sent", ...delivery } = await send();
      const attempts = notice.attempts + (status === "sent" ? 1 : 0);
      this.#change(notice, (saved) =>
        Object.assign(saved, delivery, {
          status,
          attempts,
          sendingSince: undefined,
          nextAt: undefined,
          settledAt: timestamp(),
        }),
      );
    } catch (error) {
      const problem = asProblem(error);
      // These are the loop's to deal with, and no fault of the notice.
      if (problem.code === "disk" || problem instanceof Damaged) throw problem;
      this.#change(notice, (saved, notices) => {
        saved.sendingSince = undefined;
        if (recordFailure(saved, problem, this.#config.retry)) return;
        Object.assign(saved, { status: problem instanceof NoDesktop ? "dropped" : "failed", settledAt: timestamp() });
        // In the same write, so that no crash can leave a failure untold.
        if (saved.via === "slack") append(notices, this.#fallbacks(saved));
      });
    }
  }

  #fallbacks({ key, kind, error, settledAt, alarm: about }: Notice): NewNotice[] {
    const alarm: Alarm = {
      code: error?.code ?? "slack-down",
      title: "a notice did not reach Slack",
      message: `The ${kind} notice for ${this.#subject} was not delivered. ${error?.message}${about ? ` It said: ${about.message}` : ""}`,
      remedy:
        error?.code === "slack-down"
          ? "`sereno status` shows what waits; `sereno resume` sends it again."
          : (error?.remedy ?? ""),
    };
    return sideChannels(this.#config).map((via) => ({
      key: `fallback/${key}/${settledAt}/${via}`,
      kind: "fallback",
      via,
      alarm,
    }));
  }

  #change({ key }: Notice, change: (saved: Notice, all: Notice[]) => void): void {
    this.#notices.update((notices) => {
      const saved = notices.find((found) => found.key === key);
      if (saved) change(saved, notices);
    });
  }
}

/** A look made too soon would miss the post, and it would be made again. */
async function letLand({ via, sendingSince }: Notice): Promise<void> {
  const left = via === "slack" && sendingSince ? Date.parse(sendingSince) + IN_FLIGHT_MS - Date.now() : 0;
  if (left > 0) await sleep(Math.min(left, IN_FLIGHT_MS));
}

function append(notices: Notice[], wanted: NewNotice[]): void {
  for (const notice of wanted) {
    if (!notices.some(({ key }) => key === notice.key))
      notices.push({ ...notice, status: "pending", attempts: 0, createdAt: timestamp() });
  }
}

/** Gives notices that failed, or are waiting out a delay, their attempts afresh. */
export function rearmNotices(notices: Document<Notice[]>): void {
  notices.update((all) => {
    for (const notice of all) {
      if (notice.status === "pending") notice.nextAt = undefined;
      if (notice.status !== "failed" || notice.kind === "fallback") continue;
      Object.assign(notice, { status: "pending", attempts: 0, settledAt: undefined });
    }
  });
}
