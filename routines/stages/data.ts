// The report's `data`: what `work status`, `work tickets` and later runs read.
import * as z from "zod";
import { stakes } from "./schema.ts";

/** `about` names the other work that it was given for. */
const answer = z.object({ id: z.string(), question: z.string(), answer: z.string(), about: z.string().optional() });

const standing = z.object({
  name: z.string(),
  status: z.enum(["pending", "running", "done", "skipped", "stopped"]),
  note: z.string().optional(),
});

const story = z.object({
  id: z.string(),
  title: z.string(),
  epic: z.string(),
  depends_on: z.array(z.string()),
  paths: z.array(z.string()),
  done: z.array(z.string()),
  stakes: stakes.optional(),
  body: z.string(),
});

const choice = z.object({
  round: z.int(),
  variant: z.int(),
  name: z.string(),
  idea: z.string(),
  html: z.string(),
  note: z.string(),
  where: z.string(),
});

/** What tickets are made from. It is there only once it is signed. */
const signed = z.object({
  documents: z.record(z.string(), z.string()),
  stories: z.array(story).optional(),
  choice: choice.optional(),
});

export const workData = z.object({
  slug: z.string(),
  goal: z.string(),
  scope: z.string().optional(),
  stages: z.array(standing),
  answers: z.array(answer),
  signed: signed.optional(),
  tickets: z.array(z.int()).optional(),
});

export type Answer = z.infer<typeof answer>;
export type Standing = z.infer<typeof standing>;
export type Story = z.infer<typeof story>;
export type Choice = z.infer<typeof choice>;
export type Signed = z.infer<typeof signed>;
export type WorkData = z.infer<typeof workData>;
