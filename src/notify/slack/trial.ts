// The test message of `sereno init`.
import * as z from "zod";
import type { Config } from "../../config/config.ts";
import { mrkdwn } from "../../views/slack.ts";
import { call, callOnce } from "./client.ts";

export const TRIAL_ACTION = "trial";
export const TRIAL_LABEL = "It works";

const posted = z.object({ channel: z.string(), ts: z.string() });
export type TrialMessage = z.infer<typeof posted>;

/** A press of the button comes back with `key`. */
export function postTrial(config: Config, to: string, key: string): Promise<TrialMessage> {
  const text = "This is where sereno will ask. If you are setting it up, press the button.";
  const button = {
    type: "button",
    action_id: TRIAL_ACTION,
    text: { type: "plain_text", text: TRIAL_LABEL },
    value: key,
  };
  const blocks = [
    { type: "section", text: mrkdwn(text) },
    { type: "actions", elements: [{ ...button, style: "primary" }] },
  ];
  return callOnce(config, "chat.postMessage", { channel: to, text, blocks }, posted);
}

/** Takes the button away. */
export async function closeTrial(config: Config, message: TrialMessage, text: string): Promise<void> {
  await call(config, "chat.update", { ...message, text, blocks: [{ type: "section", text: mrkdwn(text) }] }, posted);
}
