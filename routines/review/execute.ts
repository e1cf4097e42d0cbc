import { clip, type Line, type Outcome, openPullRequest, pushCommit, type Run, shortCommit } from "../../src/index.ts";
import type { Chosen, ReviewData } from "./data.ts";
import { askToMerge, mergeWhenGreen } from "./merge.ts";
import { someOf } from "./names.ts";
import { declined, forget, pullOf, tell, withoutNamed } from "./nights/memory.ts";
import { leftOutBy } from "./nights/revision.ts";
import type { Options } from "./options.ts";
import { brokenReport, trialReport } from "./report/trial.ts";
import { commitMessage } from "./trial/apply.ts";
import { inspect } from "./trial/inspect.ts";
import { type Blamed, readBack, setAside, withCulprits } from "./trial/outcome.ts";
import { type Failure, Trials } from "./trial/trials.ts";

/** Tries the chosen updates, and proposes those that pass together. Each revision is one more round. */
export async function execute(run: Run<ReviewData>, options: Options): Promise<void> {
  const chosen = await run.select();
  const { follow } = chosen.data;
  if (follow?.action === "merge") return askToMerge(run, chosen, follow, { isProven: false });
  if (chosen.data.updates.length === 0) return run.report(chosen);

  const trials = new Trials(run, options);
  const story = { chosen, repo: run.repo.name, culprits: [] as Blamed[] };
  let { data } = chosen;
  let remark: Line | undefined;
  for (let round = 1; ; round++) {
    const verdict = await trials.search(data.updates);
    if ("broken" in verdict) return reportBroken(run, { ...chosen, data }, verdict.broken);
    const repair = await trials.repair(data.updates, verdict.culprits);
    const culprits = verdict.culprits.filter(({ failure }) => !repair?.proven || failure.refused);
    const blamed = withCulprits(data, culprits, run.now.toISOString());
    const isNews = blamed.isNews || (round === 1 && chosen.notify);
    story.culprits.push(...culprits);
    data = blamed.data;

    const proven = repair?.proven ?? trials.provenOf(data.updates);
    if (!proven) {
      // With nothing to refresh it with, the pull request is left to its owner.
      const memory = follow ? declined(data.memory, follow) : data.memory;
      return run.report({
        ...trialReport({ ...data, memory }, { ...story, remark, repair, churn: [] }),
        notify: isNews,
      });
    }
    const { updates, advisories } = data;
    const { change } = proven;
    const found = await run.step(`inspect-${round}-${shortCommit(change.commit)}`, () =>
      inspect(run, proven, updates, advisories, options),
    );
    const shown = readBack(data, found);
    // A question that is only renewed sends no message, so news needs one of its own.
    const notify = isNews && round === 1 && (await run.step("renewed", () => wasOffered(run, change.commit)));
    await run.report({ ...trialReport(shown, { ...story, remark, repair, churn: found.churn }), notify });

    const flaky = verdict.flaky ? [`"${verdict.flaky.command}" failed once and then passed, so it may be flaky.`] : [];
    const { pull } = follow ?? {};
    const outcome = await run.propose(round === 1 ? "pr" : `pr-${round}`, {
      risk: [...flaky, ...(repair?.risks ?? []), ...found.risks],
      needsPerson: repair?.proven && "An agent changed the code to fit the updates.",
      ...(pull
        ? { effect: pushCommit(change, { pull: pull.number, branch: pull.branch, expected: pull.commit }) }
        : {
            effect: openPullRequest(change, repair?.proven && { title: commitMessage(updates).split("\n")[0] ?? "" }),
            revise: exampleNote(data),
          }),
    });
    if (outcome.status === "revised") {
      ({ data, remark } = revised(data, outcome, run.now));
      continue;
    }
    const { number, branch } = pull ?? outcome.result ?? {};
    const mayMerge = options.merge === "ask" && !pull?.declined.includes("merge");
    if (outcome.status !== "applied" || !mayMerge || !number || !branch) return;
    const opened = pullOf(shown, { number, branch, commit: change.commit, run: run.id });
    return mergeWhenGreen(run, { ...chosen, data: shown }, opened);
  }
}

function exampleNote({ updates }: ReviewData): string {
  return `Without ${updates[0]?.name}`;
}

function revised(data: ReviewData, { note = "", decision }: Outcome, now: Date): { data: ReviewData; remark: Line } {
  const dropped = leftOutBy(note, data.updates);
  if (dropped.length === 0) {
    const remark = `"${clip(note, 200)}" names none of these updates to leave out, so nothing changed.`;
    return { data, remark: `${remark} Write, for example, "${exampleNote(data)}".` };
  }
  const memory = withoutNamed(data.memory, dropped, decision?.at ?? now.toISOString());
  return {
    data: { ...setAside(data, dropped, "was left out on request", "held"), memory },
    remark: `Revised: without ${someOf(dropped.map(({ name }) => name))}.`,
  };
}

function reportBroken(run: Run, chosen: Chosen, failure: Failure): Promise<void> {
  const { data } = chosen;
  const key = `broken ${failure.command}`;
  const { memory, isNews } = tell(forget(data.memory, "broken", [key]), [key]);
  const waiting = { ...setAside(data, data.updates, "waits until the start commit passes", "waiting"), memory };
  return run.report({ ...brokenReport(waiting, failure, chosen, run.repo.name), notify: chosen.notify || isNews });
}

function wasOffered(run: Run, commit: string): boolean {
  for (const { proposals } of run.history()) {
    if (proposals.length > 0) return proposals.at(-1)?.effect.commit === commit;
  }
  return false;
}
