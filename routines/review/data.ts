// What the review stores in its reports. Later nights read it back, so it has schemas.
import * as z from "zod";
import type { Line, Report } from "../../src/index.ts";

/** Worst first. */
export const SEVERITIES = ["critical", "high", "moderate", "unrated", "low"] as const;

const advisory = z.object({
  id: z.string(),
  name: z.string(),
  /** The vulnerable versions. */
  range: z.string(),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  url: z.string().optional(),
});

/** An advisory on one locked version. `path` leads from a direct dependency to it. */
const finding = advisory.extend({ version: z.string(), path: z.array(z.string()) });

const update = z.object({
  name: z.string(),
  from: z.string(),
  to: z.string(),
  bump: z.enum(["patch", "minor", "major"]),
  transitive: z.boolean(),
  /** The version it leaves is deprecated. */
  deprecated: z.boolean(),
  fixes: z.array(finding),
  /** Updates with the same unit move together or not at all. */
  unit: z.string(),
  /** The owner's group, which takes one place. */
  group: z.string().optional(),
  link: z.object({ text: z.string(), url: z.string() }).optional(),
});

const hold = z.object({
  name: z.string(),
  version: z.string(),
  cause: z.enum(["rejected", "breaks", "refused", "branch"]),
  /** Follows the version in a sentence: "was rejected". */
  reason: z.string(),
  at: z.iso.datetime(),
});

const openPull = z.object({
  number: z.int(),
  branch: z.string(),
  commit: z.string(),
  /** The run that last put a commit on it. */
  run: z.string(),
  updates: z.array(update),
  /** The findings known when it was proposed. Any other is new. */
  known: z.array(z.string()),
  declined: z.array(z.enum(["push", "merge"])),
});

const memory = z.object({
  holds: z.array(hold),
  pulls: z.array(openPull),
  /** What the owner has been told already. */
  told: z.array(z.string()),
  /** Earlier runs that may still get a decision, with how many of their proposals have been taken in. */
  unsettled: z.record(z.string(), z.int()),
});

const skip = z.object({
  name: z.string(),
  reason: z.string(),
  kind: z.enum(["advisory", "held", "major", "deprecated", "rule", "waiting", "unknown", "unmanaged"]),
});

/** An agent's commit on top of the updates in `from`, with the risks that the diff does not show. */
const repaired = z.object({ from: z.string(), commit: z.string(), risks: z.array(z.custom<Line>()) });

export const reviewData = z.object({
  updates: z.array(update),
  skipped: z.array(skip),
  /** Every finding at the start commit. One that is left alone has a reason. */
  advisories: z.array(finding.extend({ reason: z.string().optional() })),
  /** What the updates are for, when it is not a new pull request. */
  follow: z.object({ action: z.enum(["push", "merge"]), pull: openPull, risk: z.string() }).optional(),
  repaired: repaired.optional(),
  memory,
});

export type Advisory = z.infer<typeof advisory>;
export type Finding = z.infer<typeof finding>;
export type Update = z.infer<typeof update>;
export type Hold = z.infer<typeof hold>;
export type OpenPull = z.infer<typeof openPull>;
export type Memory = z.infer<typeof memory>;
export type Skip = z.infer<typeof skip>;
export type Repaired = z.infer<typeof repaired>;
export type ReviewData = z.infer<typeof reviewData>;
/** The report of `select`. */
export type Chosen = Report<ReviewData> & { data: ReviewData };
export type Follow = NonNullable<ReviewData["follow"]>;

/** The same for every copy of the package. */
export function findingKey({ id, name }: Advisory): string {
  return `${id} ${name}`;
}

/** For one copy of the package. */
export function copyKey(one: Finding): string {
  return `${findingKey(one)}@${one.version}`;
}

export function bySeverity(a: Advisory, b: Advisory): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}
