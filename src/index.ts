// The public API for routine authors. The built-in routines use nothing else.
export * as z from "zod";
export * from "./approval/requests.ts";
export { type Block, type Line, list, type Span } from "./base/blocks.ts";
export { digest } from "./base/digest.ts";
export { BadInput, Outage, Problem } from "./base/problem.ts";
export { parseRetryAfter, retryCall } from "./base/retry.ts";
export { clip, decodeText, plural, shellWord, shortCommit, slug } from "./base/text.ts";
export { DAY, duration, toMs } from "./base/time.ts";
export { oneOrMany, type Repo } from "./config/schema.ts";
export * from "./engine/api.ts";
export type { RemoteChecks } from "./github/checks.ts";
export type { Pull } from "./github/pulls.ts";
export type { GitHubReader } from "./github/reader.ts";
export { namedNode } from "./workspace/node-version.ts";
export * from "./workspace/packages/public.ts";
export type * from "./workspace/types.ts";
