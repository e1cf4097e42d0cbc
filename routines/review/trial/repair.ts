// `repair: true`: an agent adapts the code to the updates that broke the checks, in a commit of its own.

import { type Block, clip, type Line, list, Problem, type Run, shortCommit } from "../../../src/index.ts";
import { type Brief, tryBuild } from "../../shared/build.ts";
import { editRisks, otherRisks } from "../../shared/risks.ts";
import type { Repaired, Update } from "../data.ts";
import { someOf } from "../names.ts";
import { unansweredRepair } from "../nights/memory.ts";
import { moveOf } from "../report/lines.ts";
import type { Blamed } from "./outcome.ts";
import type { Proven } from "./trials.ts";

const BUDGET = 5;
const PATCH_SHOWN = 2_500;
/** With these the agent could undo the update, or switch a check off. */
const PACKAGE_FILES =
  /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|\.npmrc|\.yarnrc(\.yml)?)$/;

export interface Repair {
  /** Undefined if it came to nothing. */
  proven?: Proven;
  record?: Repaired;
  blocks: Block[];
  risks: Line[];
}

/** `updated` holds the culprits' updates with all the others. */
export async function repair(run: Run, updated: { commit: string }, culprits: Blamed[]): Promise<Repair> {
  const brief = briefOf(updated, culprits);
  const made = (await reuse(run, updated, brief)) ?? (await askAgent(run, brief));
  if (typeof made === "string") return notRepaired(made);
  const { change, proof, risks } = made;
  const { files, patch } = await run.diff(updated, change);
  const paths = files.map(({ path }) => path);
  const forbidden = paths.filter((path) => PACKAGE_FILES.test(path));
  if (forbidden.length > 0) return notRepaired(`the agent changed ${forbidden.join(", ")}`);
  const blocks: Block[] = [
    ...list(`Repaired by an agent, in a commit of its own (${shortCommit(change.commit)})`, [
      ...culprits.map(({ unit, failure }) => `${someOf(unit.map(moveOf))} failed "${failure.command}" without it`),
      `It changes ${someOf(paths)}`,
    ]),
    { type: "code", title: "The agent's part", text: clip(patch, PATCH_SHOWN) },
  ];
  const record = { from: updated.commit, commit: change.commit, risks };
  return { proven: { change, proof }, record, blocks, risks: [...editRisks(files, proof.planned), ...risks] };
}

type Made = Proven & { risks: Line[] };

/** Makes the unanswered commit again and checks it afresh, so that it is neither paid for nor announced twice. */
async function reuse(run: Run, from: { commit: string }, { message = "" }: Brief): Promise<Made | undefined> {
  const earlier = await run.step("earlier", () => unansweredRepair(run.history(), from.commit));
  if (!earlier) return undefined;
  const change = await run
    .change("again", message, () => {}, { from, merge: earlier, parents: [from] })
    .catch((error: unknown) => {
      // Its commit may have been aged out.
      if (error instanceof Problem) return undefined;
      throw error;
    });
  const proof = change && (await run.check("check-again", change));
  return change && proof?.passed ? { change, proof, risks: earlier.risks } : undefined;
}

/** Or why it came to nothing. */
async function askAgent(run: Run, brief: Brief): Promise<Made | string> {
  const built = await tryBuild(run, brief);
  if (built instanceof Problem) return `${built.message} ${built.code ? built.remedy : ""}`;
  const { status, change, proof } = built;
  if (status === "built" && change && proof) return { change, proof, risks: otherRisks(built) };
  return status === "refused" ? "the reviewer refused it" : built.summary;
}

function notRepaired(why: string): Repair {
  return { blocks: [{ type: "text", text: [{ strong: "Not repaired:" }, ` ${clip(why.trim(), 500)}`] }], risks: [] };
}

function briefOf(from: { commit: string }, culprits: Blamed[]): Brief {
  const updates: Update[] = culprits.flatMap(({ unit }) => unit);
  return {
    goal: `Adapt the code to these dependency updates, which are already installed and break the checks: ${updates.map(moveOf).join(", ")}. Read the new versions' code and changelogs where they are installed, and do not guess at their API.`,
    criteria: ["The repository's checks pass with the new versions, and the code behaves as before."],
    stop: "Stop once the checks pass. Leave every package.json and lockfile as it is. If only undoing an update would do, change nothing and say why.",
    background: culprits.map(({ failure }) => `$ ${failure.command}\n${failure.lines}`).join("\n\n"),
    message: `fix: adapt the code to ${someOf(updates.map(({ name, to }) => `${name} ${to}`))}`,
    from,
    explore: false,
    questions: "return",
    retries: 1,
    budget: BUDGET,
  };
}
