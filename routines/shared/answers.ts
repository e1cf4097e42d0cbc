import * as z from "zod";
import { sharedPaths } from "../../src/index.ts";

const question = z
  .string()
  .nullable()
  .default(null)
  .describe("A fact that only the owner has and that the work cannot go on without. Otherwise null.");

const share = z.object({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,29}$/)
    .describe("Such as code or tests."),
  owns: z.array(z.string().min(1)).min(1).describe("Files or folders from the repository's root, new ones included."),
  task: z.string().min(1),
});

export const explored = z
  .object({
    map: z.string().default("").describe("What the workers need to know, and the exact interface between them."),
    workers: z.array(share).max(4).default([]),
    question,
  })
  .superRefine(({ workers, question }, context) => {
    if (workers.length === 0 && !question?.trim()) context.addIssue("Name at least one worker, or ask a question.");
    for (const [index, { name, owns }] of workers.entries()) {
      for (const other of workers.slice(0, index)) {
        const shared = sharedPaths(other.owns, owns);
        if (other.name === name) context.addIssue(`Two workers are named ${name}.`);
        if (shared)
          context.addIssue(`${other.name} and ${name} must own disjoint paths, but ${shared.join(" and ")} overlap.`);
      }
    }
  });

const claim = z.object({
  criterion: z.int().describe("Its number in the list of acceptance criteria."),
  files: z.array(z.string()).default([]).describe("The files you changed for it, from the repository's root."),
  check: z
    .string()
    .nullable()
    .default(null)
    .describe("A shell command that tests just this: it fails without the change and passes with it. Otherwise null."),
});

export const worked = z.object({
  summary: z.string().min(1).describe("What you changed and why, in two or three sentences."),
  claims: z.array(claim).default([]),
  question,
});

export const reviewed = z
  .object({
    verdict: z.enum(["approve", "refuse"]),
    summary: z.string().default(""),
    findings: z.array(z.string()).default([]).describe("Each names a file and line, the fault, and how it shows."),
  })
  .refine(({ verdict, findings }) => verdict === "approve" || findings.length > 0, "A refusal needs a finding.");

export type Share = z.infer<typeof share>;
export type Claim = z.infer<typeof claim>;

/** The gate on the workers' answers: they must speak of this brief's criteria and of files that did change. */
export function claimsAbout(criteria: number, changed: string[]): z.ZodType {
  return z.array(
    z.object({
      criterion: z.int().refine((number) => number >= 1 && number <= criteria, {
        error: ({ input }) => `There is no criterion ${input}.`,
      }),
      files: z.array(
        z.string().refine((file) => changed.includes(file), {
          error: ({ input }) => `The answer names ${input} as changed, but it is not.`,
        }),
      ),
    }),
  );
}
