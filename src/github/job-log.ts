import * as z from "zod";
import { Problem } from "../base/problem.ts";
import { scrub } from "../base/scrub.ts";
import { decodeText, printable } from "../base/text.ts";
import type { GitHubApi } from "./api.ts";

const LOG_END = 6_000;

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
