import * as z from "zod";
import { duration } from "../base/time.ts";

export const text = z.string().trim().min(1);
export const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

/** People write one item without the brackets. */
export function oneOrMany<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

export const slackAudience = z.strictObject({
  approvers: oneOrMany(
    z.string().regex(/^[UW][A-Z0-9]+$/, "must be a Slack member ID such as U012AB3CD (profile, ⋮, Copy member ID)"),
  ).optional(),
  channel: z
    .string()
    .regex(/^[CGD][A-Z0-9]+$/, "must be a channel ID such as C012AB3CD (channel details, About)")
    .optional(),
});

const sandboxRules = z.strictObject({
  hosts: oneOrMany(z.string().regex(/^(\*\.)?[\w.-]+(:\d+)?$/, "must be a host name, with no scheme or path")).default(
    [],
  ),
  ports: oneOrMany(z.int().min(1).max(65_535)).default([]),
  read: oneOrMany(text).default([]),
});

const sandbox = z.preprocess(
  (value) => (value === "on" || value === true ? {} : value === false ? "off" : value),
  z.union([z.literal("off"), sandboxRules], { error: "must be on, off, or a map of hosts, ports and read" }),
);

const check = z.preprocess(
  (value) => (typeof value === "object" ? value : { run: String(value) }),
  z.strictObject({ run: text, resource: text.optional() }),
);

export const limits = z.strictObject({
  time: duration.optional(),
  money: z.number().positive().optional(),
  attempts: z.int().min(1).optional(),
});

export const routineEntry = z.looseObject({
  schedule: text.optional(),
  expiresIn: duration.optional(),
  limits: limits.optional(),
});

export const repoKeys = z.strictObject({
  source: text.optional(),
  github: z
    .string()
    .regex(/^[\w.-]+\/[\w.-]+$/, "must be owner/name")
    .optional(),
  base: z
    .string()
    .regex(/^[^\s~^:?*[\\-][^\s~^:?*[\\]*$/, "must be a branch name")
    .optional(),
  folder: text
    .refine((path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path), "must be a folder inside the repository")
    .optional(),
  checks: oneOrMany(check).optional(),
  setup: oneOrMany(text).optional(),
  copy: oneOrMany(text).optional(),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable's name"), z.coerce.string()).optional(),
  ready: text.optional(),
  sandbox: sandbox.optional(),
  slack: slackAudience.optional(),
  commit: z
    .strictObject({
      author: z
        .string()
        .regex(/^[^<>]+ <[^<>]+>$/, "must be Name <address>")
        .optional(),
      sign: z.boolean().optional(),
      message: text.optional(),
    })
    .optional(),
  pr: z.strictObject({ labels: oneOrMany(text).optional(), reviewers: oneOrMany(text).optional() }).optional(),
  /** Globs that no grant covers, besides CI config, hooks and agents' rules. */
  protect: oneOrMany(text).optional(),
  featureFlags: z.strictObject({ check: text }).optional(),
  routines: z
    .record(
      z.string().regex(/^[a-z][a-z0-9-]*$/, "is not a routine's name: use small letters, digits and -"),
      routineEntry,
    )
    .optional(),
});

/** One repository, with the defaults applied. A run stores it, so that it needs no config to go on. */
export const repo = repoKeys.omit({ routines: true }).extend({
  name: z.string(),
  /** An absolute real path, or a git URL. */
  source: z.string(),
  sandbox,
});

export type RepoKeys = z.infer<typeof repoKeys>;
export type Repo = z.infer<typeof repo>;
export type Limits = z.infer<typeof limits>;
