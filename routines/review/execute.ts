import { clip, type Line, type Outcome, openPullRequest, pushCommit, type Report, type Run } from "../../src/index.ts";
import type { ReviewData } from "./data.ts";
import { askToMerge, mergeWhenGreen } from "./merge.ts";
import { someOf } from "./names.ts";
import { forget, pullOf, tell, withoutNamed } from "./nights/memory.ts";
import { leftOutBy } from "./nights/revision.ts";
import type { Options } from "./options.ts";
import { brokenReport, trialReport } from "./report/trial.ts";
import { inspect } from "./trial/inspect.ts";
import { type Blamed, readBack, setAside, withCulprits } from "./trial/outcome.ts";
import { type Failure, Trials } from "./trial/trials.ts";

type Chosen = Report<ReviewData> & { data: ReviewData };

/** Tries the chosen updates, and proposes those that pass together. Each revision is one more round. */
export async function execute(run: Run<ReviewData>, options: Options): Promise<void> {
  const chosen = await run.select();
  const { follow } = chosen.data;
  if (follow?.action === "merge") return askToMerge(run, chosen, follow, { isProven: false });
  if (chosen.data.updates.length === 0) return run.report(chosen);

  const trials = new Trials(run, options);
  const { unknown } = chosen;
  const repo = run.repo.name;
  const culprits: Blamed[] = [];
  let { data } = chosen;
  let remark: Line | undefined;
  for (let round = 1; ; round++) {
    const verdict = await trials.search(data.updates);
    if ("broken" in verdict) return reportBroken(run, { ...chosen, data }, verdict.broken);
    const blamed = withCulprits(data, verdict.culprits, run.now.toISOString());
    const hasNews = round === 1 && (chosen.notify || blamed.isNews);
    culprits.push(...verdict.culprits);
    data = blamed.data;

    const proven = trials.provenOf(data.updates);
    if (!proven) {
      // With nothing to refresh it with, the pull request is left to its owner.
      if (follow)
        data = {
          ...data,
          memory: {
            ...data.memory,
            pulls: data.memory.pulls.map((pull) =>
              pull.number === follow.pull.number ? { ...pull, declined: [...pull.declined, "push"] } : pull,
            ),
          },
        };
      return run.report({
        ...trialReport(data, { repo, culprits, churn: [], remark }),
        unknown,
        notify: hasNews || (verdict.culprits.length > 0 && round > 1),
      });
    }
    const { updates, advisories } = data;
    const { change } = proven;
    const found = await run.step(`inspect-${round}`, () => inspect(run, proven, updates, advisories, options));
    const shown = readBack(data, found);
    // A question that is only renewed sends no message, so news needs one of its own.
    const notify = hasNews && (await run.step("renewed", () => wasOffered(run, change.commit)));
    await run.report({ ...trialReport(shown, { repo, culprits, churn: found.churn, remark }), unknown, notify });

    const flaky = verdict.flaky ? [`${verdict.flaky.command} failed once and then passed, so it may be flaky.`] : [];
    const risk = [...flaky, ...found.risks];
    const outcome = await run.propose(
      round === 1 ? "pr" : `pr-${round}`,
      follow
        ? {
            effect: pushCommit(change, {
              pull: follow.pull.number,
              branch: follow.pull.branch,
              expected: follow.pull.commit,
            }),
            risk,
          }
        : { effect: openPullRequest(change), risk, revise: `Without ${updates[0]?.name}` },
    );
    if (outcome.status !== "revised") {
      const { number, branch } = follow?.pull ?? outcome.result ?? {};
      if (outcome.status !== "applied" || options.merge === "never" || !number || !branch) return;
      return mergeWhenGreen(
        run,
        { ...chosen, data: shown },
        pullOf(shown, { number, branch, commit: change.commit, run: run.id }),
      );
    }
    ({ data, remark } = revised(data, outcome, run.now));
  }
}

function revised(data: ReviewData, { note = "", decision }: Outcome, now: Date): { data: ReviewData; remark: Line } {
  const dropped = leftOutBy(note, data.updates);
  if (dropped.length === 0) {
    const example = `Without ${data.updates[0]?.name}`;
    return {
      data,
      remark: `"${clip(note, 200)}" names none of these updates to leave out, so nothing changed. Write, for example, "${example}".`,
    };
  }
  const memory = withoutNamed(data.memory, dropped, decision?.at ?? now.toISOString());
  return {
    data: { ...setAside(data, dropped, "was left out on request", "held"), memory },
    remark: `Revised: without ${someOf(dropped.map(({ name }) => name))}.`,
  };
}

function reportBroken(run: Run, { data, unknown, notify }: Chosen, failure: Failure): Promise<void> {
  const key = `broken ${failure.command}`;
  const { memory, isNews } = tell(forget(data.memory, "broken", [key]), [key]);
  const waiting = { ...setAside(data, data.updates, "waits for the checks to pass without it", "waiting"), memory };
  return run.report({
    ...brokenReport(waiting, failure, data.updates.length, run.repo.name),
    unknown,
    notify: notify || isNews,
  });
}

function wasOffered(run: Run, commit: string): boolean {
  for (const { proposals } of run.history()) {
    if (proposals.length > 0) return proposals.at(-1)?.effect.commit === commit;
  }
  return false;
}
