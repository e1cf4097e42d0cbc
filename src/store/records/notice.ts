import * as z from "zod";
import { fault, moment, tries } from "./common.ts";

/** `thread` is set on a message that is itself in a thread, and `morning` names that thread if it is a summary's. */
const message = z.object({
  channel: z.string(),
  ts: z.string(),
  thread: z.string().optional(),
  morning: z.string().optional(),
});

/** Something that went wrong. Those with the same `code` are one cause. */
const alarm = fault.extend({ title: z.string(), code: z.string() });

const notice = tries.extend({
  key: z.string(),
  kind: z.enum(["proposal", "attachment", "update", "report", "missed", "failure", "fallback"]),
  via: z.enum(["slack", "desktop", "webhook"]),
  /** `merged` was covered by another notice of the same cause; `dropped` was overtaken, or has nowhere to go. */
  status: z.enum(["pending", "sent", "failed", "merged", "dropped"]),
  createdAt: moment,
  /** Set while a try is under way, so it outlives only one that was killed. */
  sendingSince: moment.optional(),
  settledAt: moment.optional(),
  message: message.optional(),
  about: z
    .object({
      proposal: z.string().optional(),
      report: z.int().optional(),
      part: z.enum(["diff", "log", "details"]).optional(),
    })
    .optional(),
  /** The status that the message showed when it was posted. */
  shows: z.string().optional(),
  /** The message was an earlier run's, so replies from before this moment are not answers to this one. */
  inheritedAt: moment.optional(),
  /** A later run now owns the message. */
  handedTo: z.string().optional(),
  alarm: alarm.optional(),
});

export const notices = z.array(notice);

/** The causes that `status` leads with. `toldBy` names, for each reader, the one notice that tells them. */
export const alerts = z.array(
  alarm.extend({ at: moment, toldBy: z.record(z.string(), z.string()), runs: z.array(z.string()) }),
);

/** One morning's summary, and a line for each run that has a message in its thread. */
export const morning = z.object({
  firstTriedAt: moment.optional(),
  message: message.optional(),
  runs: z.record(z.string(), z.object({ repo: z.string(), summary: z.string(), status: z.string() })),
});

export type Morning = z.infer<typeof morning>;
export type Message = z.infer<typeof message>;
export type Alarm = z.infer<typeof alarm>;
export type Notice = z.infer<typeof notice>;
export type Alert = z.infer<typeof alerts>[number];
