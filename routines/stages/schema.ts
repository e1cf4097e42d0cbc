// What the definition files, and the command line, may say.
import * as z from "zod";
import { effort as effortLevel, fileName, oneOrMany, suggest } from "../../src/index.ts";

export const name = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "must be up to 40 small letters, digits and -");
export const text = z.string().trim().min(1);
export const money = z.number().positive();
/** From the highest down. */
export const STAKES = ["security", "money", "data", "correctness", "routine"] as const;
export const stakes = keyword(STAKES);

/** `High` can mean only `high`. */
function keyword<const T extends string>(words: readonly T[]): z.ZodType<T> {
  return z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(words));
}

const SIZES = ["small", "middle", "large"];

/** Any other word passes for a model's own name, so a slip must be caught here and not by the provider. */
const model = text
  .transform((given) => SIZES.find((size) => size === given.toLowerCase()) ?? given)
  .superRefine((given, context) => {
    const meant = SIZES.includes(given) ? "" : suggest(given.replace(/^medium$/i, "middle"), SIZES);
    if (meant || /[^!-~]/.test(given)) context.addIssue(`must be small, middle, large or a model's name.${meant}`);
  });

const effort = keyword(effortLevel.options);
const parallel = z.int().min(1).max(16);
const voice = z.strictObject({ model: model.optional(), effort: effort.optional() });
/** A name that ends in / is a folder. */
const output = z.string().superRefine((path, context) => {
  for (const { message } of fileName.safeParse(path.replace(/\/$/, "")).error?.issues ?? []) context.addIssue(message);
});

/** A stage or a workflow may set these. The workflow's come first. */
const building = {
  parallel: parallel.optional(),
  reviewer: voice.optional(),
  reviewer_by_stakes: z.strictObject(Object.fromEntries(STAKES.map((key) => [key, voice.optional()]))).optional(),
};

export const stageFile = z.strictObject({
  model,
  effort,
  budget: money.optional(),
  inputs: oneOrMany(name).default([]),
  outputs: oneOrMany(output),
  checks: oneOrMany(keyword(["sources", "components", "plan", "cards"])).default(["sources"]),
  ...building,
});

export const workflowFile = z.strictObject({
  description: text,
  order: z.array(name).default(["what", "how", "plan", "build", "watch"]),
  skip: oneOrMany(name).default([]),
  /** A stage that is not listed is signed by a person. */
  gates: z.record(name, keyword(["human", "auto"])).default({}),
  depth: keyword(["light", "standard", "deep"]).default("standard"),
  budget: money,
  guidance: text.optional(),
  /** What a stage writes in this scope besides its own outputs. */
  outputs: z.record(name, oneOrMany(output)).default({}),
  builds: keyword(["stories", "prototype"]).default("stories"),
  routine: z.literal("retro").optional(),
  ...building,
});

/** The command line's, which beat every file. */
export const flags = voice.extend({ parallel: parallel.optional() });

/** The run whose signed files become issues, and the label by which the queue takes them. */
export const tickets = z.strictObject({ of: text, label: text });

export const options = flags.extend({
  slug: z.coerce
    .string()
    .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "must be up to 40 small letters, digits and -, such as note-priority"),
  goal: text.max(20_000).optional(),
  scope: name.optional(),
  /** Hold before each stage, for `work next` or `work auto`. */
  paced: z.boolean().default(false),
  /** Do nothing but make an earlier run's tickets. */
  tickets: tickets.optional(),
});

export type Stage = z.infer<typeof stageFile> & { name: string; template: string };
export type Workflow = z.infer<typeof workflowFile> & { name: string };
export type Flags = z.infer<typeof flags>;
export type Options = z.infer<typeof options>;
export type Tickets = z.infer<typeof tickets>;
export type Voice = z.infer<typeof voice>;
export type Stakes = z.infer<typeof stakes>;
