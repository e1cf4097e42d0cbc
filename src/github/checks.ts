import * as z from "zod";
import { type GitHubApi, undefinedOn } from "./api.ts";

export interface RemoteCheck {
  name: string;
  state: "passed" | "failed" | "pending";
  description: string;
}

/** What GitHub's CI says of one commit. `unknown` means that the token may not see all of it. */
export interface RemoteChecks {
  state: "passed" | "failed" | "pending" | "none" | "unknown";
  failed: string[];
  /** With the required ones that have not started, as pending. */
  all: RemoteCheck[];
  /** Reviewers that were rate-limited. Their status says nothing of the commit, so it is not in `all`. */
  limited: string[];
}

const PASSING = new Set(["success", "neutral", "skipped"]);

/** CodeRabbit's words. A test that merely met a rate limit has failed like any other. */
const REVIEW_LIMITED = /^review (rate limited|limit reached)/i;

const checkRuns = z
  .object({
    check_runs: z.array(
      z.object({
        name: z.string(),
        status: z.string(),
        conclusion: z.string().nullish(),
        output: z.object({ summary: z.string().nullish() }).optional(),
      }),
    ),
  })
  .transform(({ check_runs }) =>
    check_runs.map(({ name, status, conclusion, output }): RemoteCheck => {
      const state = status !== "completed" ? "pending" : PASSING.has(conclusion ?? "") ? "passed" : "failed";
      return { name, state, description: output?.summary ?? "" };
    }),
  );

const statuses = z
  .object({
    statuses: z.array(z.object({ context: z.string(), state: z.string(), description: z.string().nullish() })),
  })
  .transform((reply) =>
    reply.statuses.map(
      ({ context, state, description }): RemoteCheck => ({
        name: context,
        state: state === "success" ? "passed" : state === "pending" ? "pending" : "failed",
        description: description ?? "",
      }),
    ),
  );

const contexts = z.array(z.object({ context: z.string() }));
const rules = z.array(z.object({ parameters: z.object({ required_status_checks: contexts.optional() }).optional() }));
const protection = z.object({
  protection: z.object({ required_status_checks: z.object({ contexts: z.array(z.string()) }).optional() }).optional(),
});

export async function checksOf(api: GitHubApi, commit: string, base: string): Promise<RemoteChecks> {
  const [runs, reported, ruled, branch] = await Promise.all([
    api.list("/commits/{commit}/check-runs", checkRuns, { commit }).catch(undefinedOn(403)),
    api.list("/commits/{commit}/status", statuses, { commit }).catch(undefinedOn(403)),
    api.list("/rules/branches/{base}", rules, { base }).catch(undefinedOn(403, 404)),
    api.get("/branches/{base}", protection, { base }).catch(undefinedOn(403, 404)),
  ]);
  const all = [...(runs ?? []), ...(reported ?? [])];
  const required = [
    ...(ruled ?? []).flatMap((rule) => rule.parameters?.required_status_checks ?? []).map(({ context }) => context),
    ...(branch?.protection?.required_status_checks?.contexts ?? []),
  ];
  for (const name of required) {
    if (runs && !all.some((check) => check.name === name))
      all.push({ name, state: "pending", description: "not started" });
  }
  const limited = (reported ?? []).filter(({ description }) => REVIEW_LIMITED.test(description));
  const counted = all.filter((check) => !limited.includes(check));
  const failed = counted.filter(({ state }) => state === "failed").map(({ name }) => name);
  const found = { failed, all: counted, limited: limited.map(({ name }) => name) };
  if (failed.length > 0) return { state: "failed", ...found };
  if (counted.some(({ state }) => state === "pending")) return { state: "pending", ...found };
  if (!runs || !reported) return { state: "unknown", ...found };
  return { state: counted.length > 0 ? "passed" : "none", ...found };
}
