import * as z from "zod";
import { repo } from "../../config/schema.ts";
import { commit, fault, moment, tries } from "./common.ts";

const ending = z.object({
  status: z.enum(["done", "failed", "closed"]),
  at: moment,
  /** Why it failed or closed. */
  why: fault.optional(),
  /** The owner must hear of it. */
  tell: z.boolean().optional(),
  /** The cause lay outside the run, so starting it again tries again. */
  cause: z.enum(["input", "outage"]).optional(),
});

export const checkpoint = z.object({
  id: z.string(),
  routine: z.string(),
  version: z.int(),
  repo,
  timezone: z.string(),
  period: z.string().optional(),
  key: z.string().optional(),
  owner: z.string(),
  trigger: z.enum(["schedule", "hand"]),
  createdAt: moment,
  options: z.record(z.string(), z.unknown()),
  expiresIn: z.string(),
  limits: z.object({ timeMs: z.number(), money: z.number().optional(), attempts: z.int() }),
  /** Periods passed over since the run before. */
  missed: z.array(z.string()),
  predecessor: z.string().optional(),
  /** A queue took it. Nobody is taken to be watching, and neither a period nor `--again` repeats it. */
  queued: z.boolean().optional(),
  /** The routine whose run started it. */
  askedBy: z.string().optional(),
  superseded: z.object({ by: z.string(), at: moment }).optional(),
  start: z
    .object({
      commit,
      base: z.string(),
      from: z.enum(["remote", "no-remote", "unreachable"]),
      remote: z.string().optional(),
    })
    .optional(),
  /** Parked, with no process, until one of the proposals is settled or `wakeAt` comes. */
  waiting: z
    .object({
      since: moment,
      proposals: z.array(z.string()),
      wakeAt: moment.optional(),
      reason: z.string().optional(),
      /** It goes no further than this step until the owner gives the command. */
      held: z.object({ name: z.string(), command: z.string() }).optional(),
    })
    .optional(),
  /** The hold that the owner last released, or with no name every hold, and what it hands to the routine. */
  released: z.object({ name: z.string().optional(), settings: z.record(z.string(), z.unknown()) }).optional(),
  outages: tries.optional(),
  ending: ending.optional(),
  /** What no other record shows: resumes, stops, deferrals. */
  events: z.array(z.object({ at: moment, text: z.string() })),
});

/** Saved as it is spent, by the process that watches the run. */
export const spent = z.object({
  timeMs: z.number(),
  attempts: z.int(),
  /** True from a worker's start until it ends in good order. */
  atWork: z.boolean(),
});

export type Checkpoint = z.infer<typeof checkpoint>;
export type Ending = z.infer<typeof ending>;
export type Spent = z.infer<typeof spent>;

/** Stopped by something outside it, so that starting it again by hand tries again. */
export function isHeldUp({ ending, outages }: Checkpoint): boolean {
  return ending ? ending.cause !== undefined : outages !== undefined;
}

export function isReleased({ released }: Checkpoint, name: string): boolean {
  return released !== undefined && (released.name ?? name) === name;
}

/** How the same work gets another run. `usual` is what to say unless a queue took it or it is staged work. */
export function howToStartOver({ queued, routine, options }: Checkpoint, usual: string): string {
  if (routine === "stages")
    return `\`sereno work ${options.tickets ? "tickets" : "new"} ${options.slug} --again\` starts over.`;
  return queued ? "For another run of an issue, take its label off and put it on again." : usual;
}
