import * as z from "zod";
import { Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { decodeText, printable } from "../base/text.ts";
import { type GitHubApi, undefinedOn } from "./api.ts";
import { id } from "./issues.ts";

export interface RemoteCheck {
  name: string;
  state: "passed" | "failed" | "pending";
  description: string;
  /** Its job, if GitHub Actions ran it. */
  job?: string | undefined;
}

/** What GitHub's CI says of one commit. `unknown` means that the token may not see all of it. */
export interface RemoteChecks {
  state: "passed" | "failed" | "pending" | "none" | "unknown";
  failed: string[];
  /** With the required ones that have not started, as pending. */
  all: RemoteCheck[];
  /** Reviewers that were rate-limited. Their status says nothing of the commit, so it is not in `all`. */
  limited: string[];
  /** The names of those that the base's rules require. */
  required: string[];
}

const LOG_END = 6_000;
const PASSING = new Set(["success", "neutral", "skipped"]);

/** CodeRabbit's words. A test that merely met a rate limit has failed like any other. */
const REVIEW_LIMITED = /^review (rate limited|limit reached)/i;

const checkRuns = z
  .object({
    check_runs: z.array(
      z.object({
        id: id.optional(),
        app: z.object({ slug: z.string().optional() }).nullish(),
        name: z.string(),
        status: z.string(),
        conclusion: z.string().nullish(),
        output: z.object({ summary: z.string().nullish() }).optional(),
      }),
    ),
  })
  .transform(({ check_runs }) =>
    check_runs.map(({ id, app, name, status, conclusion, output }): RemoteCheck => {
      const state = status !== "completed" ? "pending" : PASSING.has(conclusion ?? "") ? "passed" : "failed";
      return { name, state, description: output?.summary ?? "", job: app?.slug === "github-actions" ? id : undefined };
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
  return { ...stateOf(counted, !runs || !reported), limited: limited.map(({ name }) => name), required };
}

/** Only those that the base's rules require. Where it has no such rule, every check counts. */
export function requiredOf(checks: RemoteChecks): RemoteChecks {
  const { all, limited, required } = checks;
  if (required.length === 0) return checks;
  const counted = all.filter(({ name }) => required.includes(name));
  const seen = [...limited, ...counted.map(({ name }) => name)];
  return { ...checks, ...stateOf(counted, !required.every((name) => seen.includes(name))) };
}

function stateOf(all: RemoteCheck[], isPartial: boolean): Pick<RemoteChecks, "state" | "failed" | "all"> {
  const failed = all.filter(({ state }) => state === "failed").map(({ name }) => name);
  if (failed.length > 0) return { state: "failed", failed, all };
  if (all.some(({ state }) => state === "pending")) return { state: "pending", failed, all };
  return { state: isPartial ? "unknown" : all.length > 0 ? "passed" : "none", failed, all };
}

const logText = z.union([
  z.string(),
  z.instanceof(ArrayBuffer).transform((bytes) => decodeText(new Uint8Array(bytes))),
]);

/** What a job of GitHub Actions printed before its last error. Undefined if the log has expired, or cannot be had. */
export async function jobLog(api: GitHubApi, job: string): Promise<string | undefined> {
  const log = await api.send("GET", "/actions/jobs/{job}/logs", logText, { job }).catch((error: unknown) => {
    if (error instanceof Problem) return undefined;
    throw error;
  });
  if (log === undefined) return undefined;
  const lines = log.split("\n");
  // The job's clean-up comes after it.
  const end = lines.findLastIndex((line) => line.includes("##[error]")) + 1 || lines.length;
  const last = lines.slice(0, end).slice(-LOG_END).join("\n");
  return scrub(printable(last.replace(/^\d{4}-\S+Z /gm, ""))).slice(-LOG_END);
}
