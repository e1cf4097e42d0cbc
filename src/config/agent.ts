import * as z from "zod";
import { duration } from "../base/time.ts";
import { httpUrl, oneOrMany, text } from "./schema.ts";

const texts = oneOrMany(text);

export const effort = z.enum(["low", "medium", "high", "xhigh", "max"]);

const mcpServer = z.strictObject({ command: text, tools: texts });

const keys = z
  .strictObject({
    use: z.enum(["claude", "codex"]).optional(),
    command: text.optional(),
    path: text.optional(),
    apiUrl: httpUrl.optional(),
    login: z.enum(["subscription", "key"]).optional(),
    models: z.strictObject({ small: text.optional(), middle: text.optional(), large: text.optional() }).prefault({}),
    price: z.strictObject({ input: z.number().min(0), output: z.number().min(0) }).optional(),
    timeout: duration.default("30m"),
    hosts: texts.default([]),
    read: texts.default([]),
    env: texts.default([]),
    mcp: z
      .record(z.string().regex(/^[\w-]+$/, "is not a usable name: use letters, digits, _ and -"), mcpServer)
      .default({}),
    router: z
      .union([z.literal("off"), z.strictObject({ apiUrl: httpUrl.optional(), timeout: duration.optional() })], {
        error: "must be off, or a map of apiUrl and timeout",
      })
      .default({}),
  })
  .refine(({ use, command }) => !(use && command), "takes `use` or `command`, not both");

/** `claude`, `codex`, or a map. */
export const agentSettings = z.preprocess(
  (value) => (typeof value === "string" ? { use: value } : (value ?? {})),
  keys,
);

export type AgentSettings = z.infer<typeof keys>;
export type Effort = z.infer<typeof effort>;
