import type { WebClient } from "@slack/web-api";
import * as z from "zod";
import { asProblem, Outage, Problem } from "../../base/problem.ts";
import { retryCall } from "../../base/retry.ts";
import { clip } from "../../base/text.ts";
import { missingBotToken } from "../../config/audience.ts";
import type { Config } from "../../config/config.ts";

const TIMEOUT_MS = 10_000;

/** Slack's own retries would repeat a post whose answer was lost. */
export function clientOptions({ slack }: Config): ConstructorParameters<typeof WebClient>[1] & {} {
  const slackApiUrl = slack.apiUrl?.replace(/\/?$/, "/");
  return {
    ...(slackApiUrl && { slackApiUrl }),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
  };
}

const ignore = (): void => {};
/** Failures come back as problems, so the libraries need not print them too. */
export const silentLogger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: (): never => "error" as never,
};

/** One try. Every reply is validated, and every failure is an Outage or a Problem. */
export async function callOnce<T>(
  config: Config,
  method: string,
  args: Record<string, unknown>,
  reply: z.ZodType<T>,
): Promise<T> {
  const token = config.secrets.SLACK_BOT_TOKEN;
  if (!token) throw missingBotToken(config);
  const { WebClient } = (await import("@slack/web-api")).default;
  const client = new WebClient(token, { ...clientOptions(config), logger: silentLogger });
  const answer = await client.apiCall(method, args).catch((error: unknown) => {
    throw slackProblem(error, args.channel);
  });
  const parsed = reply.safeParse(answer);
  if (!parsed.success) throw new Outage(`The answer to ${method} was not Slack's.`, { code: "slack-down" });
  return parsed.data;
}

/** For a call that is safe to repeat. */
export function call<T>(
  config: Config,
  method: string,
  args: Record<string, unknown>,
  reply: z.ZodType<T>,
): Promise<T> {
  return retryCall(() => callOnce(config, method, args, reply));
}

const NEW_TOKEN = "Put a working token in secrets.env, then run `sereno resume`.";
const REMEDIES: Record<string, string> = {
  invalid_auth: NEW_TOKEN,
  not_authed: NEW_TOKEN,
  token_revoked: NEW_TOKEN,
  token_expired: NEW_TOKEN,
  account_inactive: NEW_TOKEN,
  not_allowed_token_type: NEW_TOKEN,
  missing_scope:
    "Give the Slack app the scopes in slack-app-manifest.yaml and install it again, then run `sereno resume`.",
  channel_not_found: "Check the channel's ID in sereno.yaml and invite the app to it, then run `sereno resume`.",
  not_in_channel: "Invite the app to the channel with /invite, then run `sereno resume`.",
  is_archived: "Unarchive the channel, or name another in sereno.yaml, then run `sereno resume`.",
};
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|ratelimited|rate_limited)$/;

const failure = z.object({
  retryAfter: z.number().optional(),
  data: z.object({ error: z.string() }).optional(),
  original: z.unknown().optional(),
});

export function slackProblem(error: unknown, channel?: unknown): Problem {
  const { retryAfter, data, original } = failure.safeParse(error).data ?? {};
  if (retryAfter !== undefined)
    return new Outage("Slack's rate limit was reached.", { code: "slack-down", retryAfterMs: retryAfter * 1000 });
  // A page that is not JSON comes back whole in the place of the error's name.
  if (!data || !/^\w+$/.test(data.error) || PASSING.test(data.error)) {
    return new Outage(`Slack could not be reached: ${clip(asProblem(error).message, 200)}`, {
      code: "slack-down",
      cause: original ?? error,
    });
  }
  const remedy = REMEDIES[data.error] ?? "Put that right, then run `sereno resume`.";
  const where = typeof channel === "string" && remedy !== NEW_TOKEN ? ` in ${channel}` : "";
  return new Problem(`Slack refused${where}: ${data.error}.`, remedy, { code: `slack-${data.error}` });
}
