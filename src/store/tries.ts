import { Outage, type Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { isWaitOver, timestamp, toMs } from "../base/time.ts";
import type { RetryPolicy } from "../config/file-schema.ts";
import type { Fault, Tries } from "./records/common.ts";

export function toFault({ message, remedy, code }: Problem): Fault {
  return { message: scrub(message), remedy: scrub(remedy), code };
}

export function isDue({ failedAt, nextAt }: Tries): boolean {
  return failedAt === undefined || nextAt === undefined || isWaitOver(failedAt, nextAt);
}

/** Records a failed try and when to make the next. False if the problem is for good, or the attempts are spent. */
export function recordFailure(tries: Tries, problem: Problem, policy: RetryPolicy): boolean {
  const outage = problem instanceof Outage ? problem : undefined;
  if (!outage?.offline) tries.attempts += 1;
  tries.error = toFault(problem);
  tries.failedAt = timestamp();
  tries.nextAt = undefined;
  if (!outage || tries.attempts >= policy.attempts) return false;
  const doubled = toMs(policy.firstDelay) * 2 ** Math.max(0, tries.attempts - 1);
  // Jitter comes after the cap, or every retry at the cap would fire at once.
  const delay = Math.min(doubled, toMs(policy.maxDelay)) * (0.75 + Math.random() / 4);
  tries.nextAt = timestamp(Date.now() + Math.max(delay, outage.retryAfterMs ?? 0));
  return true;
}
