import * as z from "zod";
import { fault, moment, tries } from "./common.ts";

/** `thread` is set on a message that is itself in a thread. */
const message = z.object({ channel: z.string(), ts: z.string(), thread: z.string().optional() });

/** Something that went wrong. Those with the same `code` are one cause. */
const alarm = fault.extend({ title: z.string(), code: z.string() });

const notice = tries.extend({
  key: z.string(),
  kind: z.enum(["proposal", "attachment", "update", "report", "missed", "failure", "fallback"]),
  via: z.enum(["slack", "desktop", "webhook"]),
  /** `merged` was covered by another notice of the same cause; `dropped` was overtaken, or has nowhere to go. */
  status: z.enum(["pending", "sent", "failed", "merged", "dropped"]),
  createdAt: moment,
  settledAt: moment.optional(),
  message: message.optional(),
  /** The proposal's status as the message now shows it. */
  shows: z.string().optional(),
  /** The message was an earlier run's, so replies from before this moment are not answers to this one. */
  inheritedAt: moment.optional(),
  /** A later run now owns the message. */
  handedTo: z.string().optional(),
  alarm: alarm.optional(),
});

export const notices = z.array(notice);

/** The causes that the owner has been told of, and that `status` leads with. */
export const alerts = z.array(alarm.extend({ at: moment, toldBy: z.string(), runs: z.array(z.string()) }));

export type Message = z.infer<typeof message>;
export type Alarm = z.infer<typeof alarm>;
export type Notice = z.infer<typeof notice>;
export type Alert = z.infer<typeof alerts>[number];
