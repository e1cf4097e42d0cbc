import * as z from "zod";
import { asProblem } from "../../base/problem.ts";
import { remedyOf } from "../remedy.ts";

/** One thing that was tried. Only a failure makes the exit code 1. */
export const finding = z.object({
  topic: z.string(),
  repo: z.string().optional(),
  status: z.enum(["ok", "warning", "failed", "skipped"]),
  message: z.string(),
  remedy: z.string().optional(),
});

export type Finding = z.infer<typeof finding>;
export type Verdict = Pick<Finding, "status" | "message" | "remedy">;

/** Tries one thing and reports it. What it throws is a failure, and a plain string a pass. False if it failed. */
export type Probe = (topic: string, attempt: () => Promise<string | Verdict> | string | Verdict) => Promise<boolean>;

export function prober(report: (finding: Finding) => void, repo?: string): Probe {
  return async (topic, attempt) => {
    let verdict: Verdict;
    try {
      const result = await attempt();
      verdict = typeof result === "string" ? { status: "ok", message: result } : result;
    } catch (error) {
      verdict = failed(asProblem(error).message, remedyOf(asProblem(error)));
    }
    report({ topic, repo, ...verdict });
    return verdict.status !== "failed";
  };
}

export function failed(message: string, remedy: string): Verdict {
  return { status: "failed", message, remedy };
}

export function warning(message: string, remedy: string): Verdict {
  return { status: "warning", message, remedy };
}

export function skipped(message: string): Verdict {
  return { status: "skipped", message };
}
