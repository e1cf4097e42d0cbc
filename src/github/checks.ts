import * as z from "zod";
import { type GitHubApi, undefinedOn } from "./api.ts";
import { checkRunsOn, type RemoteCheck } from "./check-runs.ts";
import type { Pull } from "./pulls.ts";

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

/** CodeRabbit's words. A test that merely met a rate limit has failed like any other. */
const REVIEW_LIMITED = /^review (rate limited|limit reached)/i;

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
  const [{ runs, isWhole }, reported, ruled, branch] = await Promise.all([
    checkRunsOn(api, commit),
    api.list("/commits/{commit}/status", statuses, { commit }).catch(undefinedOn(403)),
    api.list("/rules/branches/{base}", rules, { base }).catch(undefinedOn(403, 404)),
    api.get("/branches/{base}", protection, { base }).catch(undefinedOn(403, 404)),
  ]);
  const all = [...runs, ...(reported ?? [])];
  const required = [
    ...(ruled ?? []).flatMap((rule) => rule.parameters?.required_status_checks ?? []).map(({ context }) => context),
    ...(branch?.protection?.required_status_checks?.contexts ?? []),
  ];
  for (const name of required) {
    if (isWhole && !all.some((check) => check.name === name))
      all.push({ name, state: "pending", description: "not started" });
  }
  const limited = (reported ?? []).filter(({ description }) => REVIEW_LIMITED.test(description));
  const counted = all.filter((check) => !limited.includes(check));
  return { ...stateOf(counted, !isWhole || !reported), limited: limited.map(({ name }) => name), required };
}

/** Where the token may not see the checks, GitHub's own word must stand for them. `unstable` is about optional ones. */
export function isVouchedFor({ mergeState = "" }: Pick<Pull, "mergeState">, { required }: RemoteChecks): boolean {
  return ["clean", "has_hooks"].includes(mergeState) || (mergeState === "unstable" && required.length > 0);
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
