import type * as z from "zod";
import { Problem } from "../../base/problem.ts";
import type { GitHubApi } from "../../github/api.ts";
import type { Decision, EffectResult } from "../../store/records/proposal.ts";
import type { Clone } from "../../workspace/clone.ts";
import type { Start } from "../../workspace/types.ts";

/** What applying an effect may use. */
export interface Means {
  clone: Clone;
  start: Start;
  github: GitHubApi | undefined;
  decision: Decision;
  /** An earlier try may have done some of it. */
  triedBefore: boolean;
  /** An earlier try is known to have pushed. */
  pushed: boolean;
  savePushed(): void;
  proposedAt: string;
  /** For between the acts of one effect. It throws if the grant behind the approval has ended. */
  requireApproval(): void;
}

/** The world is no longer as the approver saw it. */
export class Stale extends Error {}

/** One row of the table of effects. */
export interface EffectKind<Effect> {
  schema: z.ZodType<Effect>;
  /** A named policy may approve it. Never so for a branch, a push, a pull request or a merge. */
  allowsPolicy?: true;
  describe(effect: Effect): string;
  /** Did it already happen? */
  lookUp(effect: Effect, means: Means): Promise<EffectResult | undefined>;
  /** Throws Stale. */
  precondition(effect: Effect, means: Means): Promise<void>;
  /** The part of the precondition that is worth asking while it waits for an answer, by conditional requests alone. */
  recheck?(effect: Effect, github: GitHubApi): Promise<unknown>;
  apply(effect: Effect, means: Means): Promise<EffectResult>;
  /** What follows the act and is safe to repeat. It returns what it had to leave out. */
  finish?(effect: Effect, result: EffectResult, means: Means): Promise<string | undefined>;
}

export function remoteOf({ github, start }: Means): { github: GitHubApi; remote: string } {
  if (github && start.remote) return { github, remote: start.remote };
  throw new Problem(
    "This needs GitHub, but there is no GITHUB_TOKEN now.",
    "Put it in secrets.env, then run `sereno resume`.",
    { code: "github-auth" },
  );
}
