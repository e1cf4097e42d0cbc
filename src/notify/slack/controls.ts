// The buttons and dialogs under a proposal.

import * as z from "zod";
import { clip } from "../../base/text.ts";
import { type Decision, isQuestion, type Proposal, verdictsOf } from "../../store/records/proposal.ts";
import { THROUGH_LABEL } from "../../views/decision.ts";
import { safe } from "../../views/plain.ts";
import { escapeText, mrkdwn, type SlackBlock } from "../../views/slack.ts";

export const NOTE = "note";
export const THROUGH = "through";

/** What a button carries: the proposal, and the effect as it was shown. */
export const target = z.object({ run: z.string().regex(/^\w[\w-]*$/), name: z.string(), digest: z.string() });
export type Target = z.infer<typeof target>;

const BUTTONS: Record<Decision["verdict"], { label: string; style?: string }> = {
  approve: { label: "Approve", style: "primary" },
  reject: { label: "Reject", style: "danger" },
  revise: { label: "Revise" },
  answer: { label: "Answer", style: "primary" },
};

export interface ControlOptions {
  run: string;
  /** Without an app token nothing could hear a click, so there are no buttons. */
  buttons: boolean;
  /** In a shared thread a reply must name this. */
  subject: string | undefined;
}

export function controls(proposal: Proposal, { run, buttons, subject }: ControlOptions): SlackBlock[] {
  if (proposal.status !== "pending") return [];
  const value = JSON.stringify({ run, name: proposal.name, digest: proposal.digest } satisfies Target);
  const elements = verdictsOf(proposal).map((verdict): object => {
    const { label, style } = BUTTONS[verdict];
    return { type: "button", action_id: verdict, text: plain(label), value, style };
  });
  if (proposal.through)
    elements.splice(1, 0, { type: "button", action_id: THROUGH, text: plain(THROUGH_LABEL), value });
  const reply = (verb: string): string => `\`${verb}${subject ? ` ${subject}` : ""}\``;
  const how = isQuestion(proposal)
    ? subject
      ? `${reply("answer")} and your answer`
      : "with your answer"
    : `${reply("approve")} or ${reply("reject")}`;
  const hint = `${buttons ? "Or reply" : "Reply"} ${how} in the thread. A reply counts even while the machine sleeps${buttons ? "; a button needs it awake" : ""}.`;
  return [...(buttons ? [{ type: "actions", elements }] : []), { type: "context", elements: [mrkdwn(hint)] }];
}

/** Asks for the text of a revision or an answer. */
export function dialog(verdict: "revise" | "answer", about: Target, prompt: string): Record<string, unknown> {
  const element = { type: "plain_text_input", action_id: NOTE, multiline: true };
  return {
    type: "modal",
    callback_id: verdict,
    private_metadata: JSON.stringify(about),
    title: plain(BUTTONS[verdict].label),
    submit: plain("Send"),
    blocks: [{ type: "input", block_id: NOTE, label: plain(clip(escapeText(safe(prompt)), 1_900) || "Note"), element }],
  };
}

function plain(text: string): object {
  return { type: "plain_text", text };
}
