// What the definition files, and the command line, may say.
import { oneOrMany, z } from "../../src/index.ts";

export const name = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "must be up to 40 small letters, digits and -");
export const text = z.string().trim().min(1);
export const money = z.number().positive();
export const stakes = z.enum(["security", "money", "data", "correctness", "routine"]);

const effort = z.enum(["low", "medium", "high", "xhigh", "max"]);
const parallel = z.int().min(1).max(16);
const voice = z.strictObject({ model: text.optional(), effort: effort.optional() });
const output = z.string().regex(/^\w[\w.-]*\/?$/, "must be a file's name, or a folder's name and /");

/** A stage or a workflow may set these. The workflow's come first. */
const building = {
  parallel: parallel.optional(),
  reviewer: voice.optional(),
  reviewer_by_stakes: z
    .strictObject(Object.fromEntries(stakes.options.map((key) => [key, voice.optional()])))
    .optional(),
};

export const stageFile = z.strictObject({
  model: text,
  effort,
  budget: money.optional(),
  inputs: oneOrMany(name).default([]),
  outputs: oneOrMany(output),
  checks: oneOrMany(z.enum(["sources", "components", "plan", "cards"])).default(["sources"]),
  ...building,
});

export const workflowFile = z.strictObject({
  description: text,
  order: z.array(name).default(["what", "how", "plan", "build", "watch"]),
  skip: oneOrMany(name).default([]),
  /** A stage that is not listed is signed by a person. */
  gates: z.record(name, z.enum(["human", "auto"])).default({}),
  depth: z.enum(["light", "standard", "deep"]).default("standard"),
  budget: money,
  guidance: text.optional(),
  /** What a stage writes in this scope besides its own outputs. */
  outputs: z.record(name, oneOrMany(output)).default({}),
  builds: z.enum(["stories", "prototype"]).default("stories"),
  routine: z.literal("retro").optional(),
  ...building,
});

/** The command line's, which beat every file. */
export const flags = voice.extend({ parallel: parallel.optional() });

export const options = flags.extend({
  slug: z.coerce
    .string()
    .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "must be up to 40 small letters, digits and -, such as note-priority"),
  goal: text.max(20_000).optional(),
  scope: name.optional(),
  /** Hold before each stage, for `work next` or `work auto`. */
  paced: z.boolean().default(false),
  /** Only turn the slug's earlier run into issues. */
  tickets: z.boolean().default(false),
});

export type Stage = z.infer<typeof stageFile> & { name: string; template: string };
export type Workflow = z.infer<typeof workflowFile> & { name: string };
export type Flags = z.infer<typeof flags>;
export type Options = z.infer<typeof options>;
export type Voice = z.infer<typeof voice>;
export type Stakes = z.infer<typeof stakes>;
