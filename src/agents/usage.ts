// An estimate of spend from the tokens in a model's reply, for when the agent reports none.

import * as z from "zod";
import { jsonIn } from "../base/lenient.ts";
import type { AgentSettings } from "../config/agent.ts";

type Price = NonNullable<AgentSettings["price"]>;

/** Dollars per million tokens, as Claude Code 2.1 reckons them. Any other model counts as the dearest. */
const DEAREST = { input: 4, output: 20 };
const PRICES = Object.entries({ haiku: { input: 0.1, output: 0.5 }, sonnet: { input: 2, output: 10 } });
const CACHE = { read: 0.1, write: 1.25 };

const tokens = z.number().min(0).catch(0);
const usage = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  input_tokens_details: z.object({ cached_tokens: tokens }).nullish(),
});
const holder = z.object({ model: z.string().optional(), usage: usage.nullish() });
const event = holder.extend({ message: holder.optional().catch(undefined), response: holder.optional() });

/** Takes the lines of one reply, of either API, and gives the dollars that each adds. Its counts are running totals. */
export function meterReply(given: Price | undefined): (line: string) => number {
  let model = "";
  const seen = { input: 0, output: 0 };
  return (line) => {
    const parsed = line.includes('"usage"') ? event.safeParse(jsonIn(line.replace(/^data:/, ""))).data : undefined;
    const found = parsed && (parsed.message ?? parsed.response ?? parsed);
    if (!found?.usage) return 0;
    model = found.model ?? model;
    const price = given ?? PRICES.find(([family]) => model.includes(family))?.[1] ?? DEAREST;
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = found.usage;
    const cached = found.usage.input_tokens_details?.cached_tokens ?? 0;
    const input =
      input_tokens -
      cached +
      (cached + cache_read_input_tokens) * CACHE.read +
      cache_creation_input_tokens * CACHE.write;
    const more = { input: Math.max(0, input - seen.input), output: Math.max(0, output_tokens - seen.output) };
    seen.input += more.input;
    seen.output += more.output;
    return (more.input * price.input + more.output * price.output) / 1e6;
  };
}
