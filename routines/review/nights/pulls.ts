import { DAY, type Line, type Look, type Pull, plural, type RemoteChecks } from "../../../src/index.ts";
import type { Used } from "../choose/facts.ts";
import type { OpenPull, ReviewData, Update } from "../data.ts";
import { someOf } from "../names.ts";
import type { Options } from "../options.ts";
import { compare, lineOf } from "../versions.ts";
import { type Recalled, withHolds } from "./memory.ts";

const REMIND_AFTER_DAYS = 3;

/** One of the review's pull requests as GitHub has it. Without a token, `live` is undefined. */
export interface Seen {
  pull: OpenPull;
  live: Pull | undefined;
  checks: RemoteChecks | undefined;
}

export function lookUpPulls({ github }: Look, pulls: OpenPull[]): Promise<Seen[]> {
  return Promise.all(
    pulls.map(async (pull) => {
      const live = await github?.pull(pull.number);
      const checks = live?.state === "open" ? await github?.checksOf(live.head, live.base) : undefined;
      return { pull, live, checks };
    }),
  );
}

/** What the open pull requests mean for tonight. */
export interface Standing extends Pick<Recalled, "memory" | "isApplying"> {
  /** Those that other updates wait for, each with the updates that the base still lacks. */
  open: OpenPull[];
  follow: ReviewData["follow"];
  lines: Line[];
  /** What the owner should hear of, once. */
  news: string[];
  unknown: string[];
}

export function standingOf(
  seen: Seen[],
  recalled: Recalled,
  used: Used[],
  now: Date,
  merge: Options["merge"],
): Standing {
  const memory = { ...recalled.memory, pulls: [] as OpenPull[] };
  const standing: Standing = { ...recalled, memory, open: [], follow: undefined, lines: [], news: [], unknown: [] };
  for (const { pull, live, checks } of seen) {
    const { number } = pull;
    const lacking = { ...pull, updates: stillLacking(pull.updates, used) };
    if (live?.state === "closed") {
      const reason = `was in #${number}, which was closed unmerged`;
      memory.holds = withHolds(memory, pull.updates, { cause: "rejected", reason, at: now.toISOString() }).holds;
    }
    if (live ? live.state !== "open" : lacking.updates.length === 0) continue;
    memory.pulls.push(pull);
    if (lacking.updates.length > 0) standing.open.push(lacking);
    if (!live || !checks) {
      standing.unknown.push(`Whether #${number} is still open: GitHub cannot be asked without a token.`);
      standing.news.push(`pull ${number} unknown`);
      continue;
    }
    const isBusy = recalled.busy.includes(pull.run);
    const days = Math.floor((now.getTime() - Date.parse(live.createdAt)) / DAY);
    const { state, text, action } = stateOf(lacking, live, checks, merge === "ask" && !isBusy);
    if (state) standing.news.push(`pull ${number} ${state}`);
    if (days >= REMIND_AFTER_DAYS) standing.news.push(`pull ${number} reminded`);
    if (action) standing.follow ??= { action, pull: lacking, risk: action === "merge" ? mergeRisk(checks) : "" };
    const age = days > 0 ? ` for ${plural(days, "day")}` : "";
    const names = someOf(pull.updates.map(({ name }) => name));
    standing.lines.push([{ text: `#${number}`, url: live.url }, ` (${names}) has been open${age}. ${text}`]);
  }
  return standing;
}

function stateOf(
  { updates, commit, declined }: OpenPull,
  live: Pull,
  checks: RemoteChecks,
  mayMerge: boolean,
): { text: string; state?: string; action?: "push" | "merge" } {
  const isOurs = live.head === commit;
  if (updates.length === 0)
    return { state: "obsolete", text: `${live.base} has its updates already, so it can be closed.` };
  if (live.mergeable === false) {
    const text = `It conflicts with ${live.base}.`;
    if (!isOurs) return { state: "conflict", text: `${text} It holds someone else's commits, so it is not refreshed.` };
    return declined.includes("push")
      ? { text: `${text} Close it, or resolve that by hand.` }
      : { text, action: "push" };
  }
  if (checks.state === "failed") return { state: "red", text: `Its checks failed: ${someOf(checks.failed)}.` };
  const isGreen = checks.state === "passed" || checks.state === "none";
  if (mayMerge && isGreen && isOurs && !live.draft && !declined.includes("merge")) {
    return { text: "It is ready to merge.", action: "merge" };
  }
  return { text: "Other updates wait until it is merged or closed." };
}

export function mergeRisk({ state }: RemoteChecks): string {
  const checks = state === "passed" ? "GitHub's checks passed on this commit." : "GitHub ran no checks on this commit.";
  return `${checks} Merging starts whatever follows a push to the base, such as a deployment.`;
}

/** The updates that the base has not caught up with, from the versions that it has now. */
function stillLacking(updates: Update[], used: Used[]): Update[] {
  return updates.flatMap((update) => {
    const own = used.filter(({ name, version }) => name === update.name && compare(version, update.to) < 0);
    const from =
      own.find(({ version }) => version === update.from) ??
      own.find(
        ({ version }) =>
          compare(version, update.from) > 0 && [update.from, update.to].map(lineOf).includes(lineOf(version)),
      );
    return from ? [{ ...update, from: from.version }] : [];
  });
}
