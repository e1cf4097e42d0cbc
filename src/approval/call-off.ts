// A proposal whose work is no longer wanted goes stale without waiting for an answer, so that its issue is given back.
import { Problem } from "../base/problem.ts";
import { MINUTE, timestamp } from "../base/time.ts";
import type { GitHubApi } from "../github/api.ts";
import { gitHubOf } from "../github/connect.ts";
import { endOf, type Mandate } from "../github/issues.ts";
import { getPull } from "../github/pulls.ts";
import type { Context } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import { rowOf } from "./effects/table.ts";
import { close } from "./states.ts";

/** When this process last asked about each run. A queue passes every second. */
const askedAt = new Map<string, number>();

/** It costs conditional requests only. The caller holds the errand lock. */
export async function callOffUnwanted(context: Context, run: RunStore): Promise<void> {
  const waiting = run.proposals.read().filter(({ status, effect }) => status === "pending" && effect.mandate);
  if (waiting.length === 0 || !isTimeToAsk(run.id)) return;
  const { repo, start } = run.checkpoint.read();
  const github = start && gitHubOf(context, repo, start);
  if (!github) return;
  for (const { name, effect } of waiting) {
    const reason = await whyUnwanted(github, rowOf(effect).effect).catch((error: unknown) => {
      // The precondition still guards the effect, and tells of whatever is wrong with GitHub.
      if (error instanceof Problem) return undefined;
      throw error;
    });
    if (!reason) continue;
    run.proposals.update((proposals) => {
      const saved = proposals.find((found) => found.name === name);
      if (saved) close(saved, { at: timestamp(), status: "stale", reason });
    });
  }
}

async function whyUnwanted(
  github: GitHubApi,
  { mandate, pull }: { kind: string; mandate?: Mandate | undefined; pull?: number },
): Promise<string | undefined> {
  const state = pull && (await getPull(github, pull)).state;
  if (state && state !== "open") return `PR #${pull} is ${state}.`;
  return mandate && endOf(github, mandate);
}

function isTimeToAsk(run: string): boolean {
  for (const [id, at] of askedAt) if (Math.abs(Date.now() - at) >= MINUTE) askedAt.delete(id);
  if (askedAt.has(run)) return false;
  askedAt.set(run, Date.now());
  return true;
}
