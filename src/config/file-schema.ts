// Apart from a repository's schema, which every run's checkpoint needs, so that a config seen before costs nothing.
import * as z from "zod";
import { duration } from "../base/time.ts";
import { agentSettings } from "./agent.ts";
import { httpUrl, repoKeys, slackAudience, text } from "./schema.ts";

export const configFile = z.strictObject({
  owner: text.optional(),
  timezone: text.optional(),
  concurrency: z.int().min(1).max(64).default(2),
  slack: slackAudience.extend({ apiUrl: httpUrl.optional(), summary: z.boolean().optional() }).prefault({}),
  github: z.strictObject({ apiUrl: httpUrl.default("https://api.github.com") }).prefault({}),
  retry: z
    .strictObject({
      attempts: z.int().min(1).default(6),
      firstDelay: duration.default("30s"),
      maxDelay: duration.default("15m"),
    })
    .prefault({}),
  agent: agentSettings.prefault({}),
  webhook: httpUrl.optional(),
  heartbeat: httpUrl.optional(),
  keepLogs: duration.default("30d"),
  defaults: repoKeys.omit({ source: true, github: true }).prefault({}),
  repos: z
    .record(
      z.string().regex(/^\w[\w.-]{0,59}$/, "is not a usable name: use up to 60 letters, digits, ., _ and -"),
      z.preprocess(
        (value) => (typeof value === "string" ? { source: value } : value),
        repoKeys.extend({ source: text }),
      ),
    )
    .default({}),
});

export type ConfigFile = z.infer<typeof configFile>;
export type RetryPolicy = ConfigFile["retry"];
