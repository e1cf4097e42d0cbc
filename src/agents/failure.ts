import * as z from "zod";
import { jsonIn } from "../base/lenient.ts";
import { asProblem, Outage, Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { clip } from "../base/text.ts";
import type { Ending } from "./driver.ts";
import type { Refusal } from "./gateway.ts";
import { type Login, loginProblem } from "./login.ts";

const usageLimit = z.object({
  error: z.object({ type: z.literal("usage_limit_reached"), resets_at: z.number().nullish() }),
});

/** Why an agent gave up, from what its model's service said. The agents' own messages are prose, and lose the date. */
export function endingOfFailure(name: string, login: Login, refusal: Refusal | undefined, said: string): Ending {
  const failed = (problem: Problem): Ending => ({ kind: "failed", problem });
  const service = new URL(login.url).host;
  if (refusal?.kind === "overspent") return refusal;
  if (refusal?.kind === "unreachable")
    return failed(
      new Outage(`${service} could not be reached: ${asProblem(refusal.error).message}`, { cause: refusal.error }),
    );
  if (!refusal) {
    const remedy = "`sereno logs` has its transcript, and `sereno resume` lets it go on.";
    return failed(new Problem(`${name} ended without an answer.\n${clip(scrub(said), 1_500)}`.trim(), remedy));
  }
  const { status, headers, body } = refusal;
  const limit = usageLimit.safeParse(jsonIn(body)).data;
  if (status === 429 && (limit || headers["anthropic-ratelimit-unified-status"] === "rejected")) {
    const seconds = Number(limit?.error.resets_at ?? headers["anthropic-ratelimit-unified-reset"]);
    return { kind: "limited", resetsAt: seconds > 0 ? seconds * 1000 : undefined };
  }
  const message = `${service} answered ${name} with ${status}: ${clip(scrub(body), 300)}`;
  if (status === 401 || status === 403) return failed(loginProblem(message, login.remedy));
  if (status === 429 || status >= 500) return failed(new Outage(message));
  return failed(new Problem(message, "Check `agent` in sereno.yaml and your account, then run `sereno resume`."));
}
