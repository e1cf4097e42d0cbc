// Proves the whole way: a message goes out, and its button comes back.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../../base/problem.ts";
import { toMs } from "../../base/time.ts";
import type { Config } from "../../config/config.ts";
import { closeTrial, postTrial, TRIAL_LABEL } from "../../notify/slack/trial.ts";
import { listenerOf } from "../../schedule/serve.ts";
import { openContext } from "../context.ts";
import { makeLoop } from "../loop.ts";
import type { Setup } from "./setup.ts";

const POLL_MS = 200;

export interface Place {
  channel: string | undefined;
  approvers: string[];
}

/** Gives the place, with whoever pressed among its approvers if the owner has said so. */
export async function tryButton(setup: Setup, config: Config, place: Place): Promise<Place> {
  const end = new AbortController();
  try {
    await connect(setup, config, end.signal);
    const key = randomUUID();
    const message = await postTrial(config, place.channel ?? place.approvers[0] ?? "", key);
    setup.talk.tell(`A test message is in Slack. Press its button, "${TRIAL_LABEL}".`);
    const by = await waitForPress(setup, key, place.approvers);
    await closeTrial(
      config,
      message,
      by ? `<@${by}> pressed the button. sereno will ask here.` : "This test has ended.",
    );
    if (by) return { ...place, approvers: [...new Set([...place.approvers, by])] };
    throw new Problem(
      `No approver's press came back from Slack in ${setup.flags.wait}.`,
      "See that the app has Socket Mode and Interactivity on, that both tokens are of the same app, and that no other machine uses it.",
    );
  } finally {
    end.abort();
  }
}

/** Slack gives each click to any one listener, so this one takes real decisions too, and `serve` passes presses on. */
async function connect({ flags, talk }: Setup, config: Config, signal: AbortSignal): Promise<void> {
  const { listen } = await import("../../notify/slack/socket.ts");
  const listener = listenerOf(makeLoop(openContext(flags)), {
    log: (text) => talk.tell(text),
    onProblem: (error) => talk.warnOf(error),
  });
  await new Promise<void>((connected, failed) => {
    listen(() => config, { ...listener, connected, failed }, signal).catch(failed);
  });
}

async function waitForPress(
  { home, flags, talk }: Setup,
  key: string,
  approvers: string[],
): Promise<string | undefined> {
  for (const end = performance.now() + toMs(flags.wait); performance.now() < end; await sleep(POLL_MS)) {
    if (!home.presses.read().some((press) => press.key === key)) continue;
    const presses = home.presses.update((kept) =>
      kept.splice(0, kept.length, ...kept.filter((press) => press.key !== key)),
    );
    for (const { by, name = by } of presses.filter((press) => press.key === key)) {
      if (approvers.includes(by)) return by;
      // Anyone in the channel can press, so a stray Enter must not make them an approver.
      if (talk.canAsk && (await talk.confirm(`${name} (${by}) pressed it. May they approve changes?`, false)))
        return by;
      talk.tell(`${name} (${by}) is not an approver. Still waiting for one to press it.`);
    }
  }
  return undefined;
}
