// What is implemented comes from the diff, and what is verified from exit codes.
import { type Block, clip, type Line, list, type Proof, plural, shortCommit } from "../../src/index.ts";
import type { Claim } from "./answers.ts";
import { type Brief, type Built, type CriterionState, criteriaOf } from "./brief.ts";

export interface Evidence {
  changed: string[];
  claims: Claim[];
  proof: Proof | undefined;
  /** The workers' commands that fail without the change. */
  telling: string[];
}

export function judgeCriteria(brief: Brief, { changed, claims, proof, telling }: Evidence): CriterionState[] {
  const passed = (command: string): boolean =>
    proof?.checks.some((check) => check.stage === "check" && check.command === command && check.exitCode === 0) ??
    false;
  const criteria = criteriaOf(brief);
  return criteria.map(({ text, check: given }, index) => {
    const own = claims.filter(({ criterion }) => criterion === index + 1);
    const named = own.flatMap((claim) => claim.files);
    const files = changed.filter((file) => criteria.length === 1 || named.includes(file));
    const commands = given
      ? [given.trim()]
      : telling.filter((command) => own.some(({ check }) => check?.trim() === command));
    const check = commands.find(passed);
    return { text, files, check, status: check ? "verified" : files.length > 0 ? "implemented" : "not-implemented" };
  });
}

type Findings = Omit<Built, "summary" | "blocks" | "details">;

export function handoff(runId: string, brief: Brief, built: Findings): Pick<Built, "summary" | "blocks" | "details"> {
  const { change, failure, review, said, answers } = built;
  const given = criteriaOf(brief).map(({ check }) => check?.trim());
  const having = (status: CriterionState["status"]): Line[] =>
    built.criteria.flatMap((state, index) => (state.status === status ? [criterionLine(state, index, given)] : []));
  const verdict =
    review &&
    `${review.approved ? "approved" : "refused"} (${review.model}, ${review.effort} effort). ${clip(review.summary, 600)}`;
  const account: Block[] = said
    ? [{ type: "text", text: [{ strong: "In the agent's words, unproven:" }, ` ${clip(said, 2_000)}`] }]
    : [];
  const blocks: Block[] = [
    ...(failure
      ? [{ type: "code", title: failure.command ?? `The ${failure.gate} gate`, text: failure.lines } as const]
      : []),
    ...list("Implemented and verified", having("verified")),
    ...list("Implemented, not verified", having("implemented")),
    ...list("Not implemented, as far as the records show", having("not-implemented")),
    ...(verdict ? [{ type: "text", text: [{ strong: "Reviewer:" }, ` ${verdict.trim()}`] } satisfies Block] : []),
    ...(change ? [] : account),
  ];
  const details = [
    ...(change ? account : []),
    ...list(
      "Asked and answered",
      answers.map(({ question, answer }) => [`${question} `, { strong: answer }]),
    ),
    ...list("To repeat the checks, and to go on", change ? howToRepeat(runId, change.commit, built.proof) : []),
  ];
  return { summary: summaryOf(built), blocks, details };
}

function criterionLine({ text, files, check }: CriterionState, index: number, given: (string | undefined)[]): Line {
  const origin = given[index] ? "" : ", and fails without the change (the agent chose it)";
  return [
    `${index + 1}. ${clip(text.replace(/\s+/g, " "), 300)}`,
    files.length > 0 ? ` · ${clip(files.join(", "), 300)}` : "",
    ...(check ? [" · ", { code: check }, ` exit 0${origin}`] : []),
  ];
}

function howToRepeat(runId: string, commit: string, proof: Proof | undefined): Line[] {
  const handle = runId.slice(-6);
  const commands = (proof?.planned ?? []).flatMap((command, index) => [index > 0 ? ", " : "", { code: command }]);
  return [
    [{ code: `sereno diff ${handle}` }, ` prints the change, ${shortCommit(commit)}, as a patch.`],
    ...(commands.length > 0 ? [["On that commit, install and run ", ...commands, "."]] : []),
    [{ code: `sereno logs ${handle}` }, " has the checks' output and the agents' transcripts."],
    [
      { code: `sereno resume ${handle}` },
      " goes on if the run was interrupted; ",
      { code: "--again" },
      " starts over.",
    ],
  ];
}

function summaryOf({ status, criteria, failure, question }: Findings): string {
  if (status === "question") return `a question: ${clip(question ?? "", 200)}`;
  if (status === "unchanged") return "the agent changed nothing";
  if (status === "failed") return `the ${failure?.gate} gate still fails`;
  const verified = criteria.filter((state) => state.status === "verified").length;
  const count = `${verified} of ${plural(criteria.length, "criterion", "criteria")} verified`;
  return status === "refused" ? `${count}, but the reviewer objects` : count;
}
