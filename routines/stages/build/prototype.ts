// Build, in the prototype scope: rounds of variants until the owner picks one. No check runs on them.
import * as z from "zod";
import {
  type Change,
  list,
  openPullRequest,
  PROTOTYPE_BRANCH,
  Problem,
  pushCommit,
  type Run,
} from "../../../src/index.ts";
import { join, section } from "../../shared/prompts.ts";
import { askUntil, says } from "../ask.ts";
import { plain } from "../checks/sources.ts";
import { editsSection, readFiles, writeFiles } from "../edits.ts";
import { gate } from "../gate.ts";
import { contextOf, quote } from "../prompt.ts";
import { tell } from "../report.ts";
import { text } from "../schema.ts";
import { voiceOf } from "../voice.ts";
import type { Slot, Work } from "../work.ts";
import { handoffFile } from "./handoff.ts";
import { pageOf, type Variant } from "./page.ts";

const PAGE = "prototype.html";

const PROMPT = `# Draw the variants

Draw three variants of the screen, for an owner who will flip between them with the arrow keys and pick one. Look at
the project's existing screens, words and data first, so that each could belong to it.

The variants must disagree about something that matters: what comes first, how things are grouped, how the main
action is reached. Three colour schemes of one layout are one variant. Fill them with believable data, awkward cases
included: a long name, an empty list, an error.

Each is a whole HTML document with inline CSS, and inline script only where an interaction is the point. Nothing can
be fetched: no fonts, images or libraries. Leave the left and right arrow keys alone. The code will be thrown away,
so spend the effort on what the owner sees.`;

const answer = z.object({
  variants: z
    .array(
      z.object({
        name: text.max(40),
        idea: text.max(300).describe("What it bets on, and what it gives up."),
        html: text.max(80_000),
      }),
    )
    .min(2)
    .max(6),
});

/** The draft pull request, or the local branch, that shows the page. */
interface Shown {
  where: string;
  pull?: { pull: number; branch: string; expected: string } | undefined;
}

export async function prototypeStage(stageRun: Run, work: Work, slot: Slot): Promise<void> {
  const path = `prototype/${work.slug}.html`;
  slot.stage.outputs.push(PAGE);
  let variants: Variant[] = [];
  let change: Change | undefined;
  let shown: Shown | undefined;
  let where: string | undefined;
  let note: string | undefined;
  for (let round = 1; !slot.signed; round += 1) {
    const run = stageRun.scope(String(round));
    const last = quote(Object.fromEntries(variants.map(({ name, html }, index) => [`${index + 1}: ${name}`, html])));
    const prompt = join(
      PROMPT,
      contextOf(work, slot),
      section("The last round", last),
      section("What the owner wants of this round", note),
      await editsSection(run, work, slot),
    );
    ({ variants } = (await run.agent("agent", { role: "read-only", prompt, answer, ...voiceOf(slot) })).answer);
    const page = pageOf(work.slug, variants);
    const drawn = await run.change("page", `Prototype ${work.slug}, round ${round}`, (tree) => tree.write(path, page), {
      from: change,
    });
    await writeFiles(run, "write", slot, { [PAGE]: page });
    work.choice = undefined;
    // Believable data can look like a key. Proposing it would fail the run on every resume.
    const secrets = drawn ? await run.scan("secrets", drawn) : [];
    await tell(run, work, `round ${round} of the prototype`, {
      blocks: [
        ...list(
          `Variants, in ${path}`,
          variants.map(({ name, idea }, index) => `${index + 1}. ${name}: ${idea}`),
        ),
        ...list("This round stays private, since it holds what looks like a secret", secrets),
      ],
    });
    if (drawn) {
      // A round that stays private is not on the branch of the one before.
      const latest = secrets.length > 0 ? undefined : await show(run, work, drawn, shown, round);
      where = latest?.where;
      shown = latest ?? shown;
    }
    if (drawn && secrets.length === 0) change = drawn;

    const picked = await pick(run, variants, `${run.files.pathOf(slot.folder)}/${PAGE}`);
    if (typeof picked === "string") {
      note = picked;
      continue;
    }
    work.choice = { ...picked, round, where: `${path} in ${where ?? `the run ${run.id}`}` };
    const handoff = handoffFile({
      Findings: [],
      Decisions: [
        plain(
          `The owner chose variant ${picked.variant} of round ${round}, ${picked.name}: ${picked.idea} ${picked.note}`,
        ),
      ],
      Unknowns: ["How it behaves with real data: a prototype is exempt from the checks."],
    });
    await writeFiles(run, "handoff", slot, { ...(await readFiles(run, work, slot)), "handoff.md": handoff });
    note = await gate(run, work, slot);
  }
}

/** Undefined if the owner would rather keep this round private. */
async function show(
  run: Run,
  { slug }: Work,
  change: Change,
  before: Shown | undefined,
  round: number,
): Promise<Shown | undefined> {
  const branch = before?.pull?.branch ?? `${PROTOTYPE_BRANCH}${run.id}${round > 1 ? `-${round}` : ""}`;
  const { status, result, note } = await run.propose("show", {
    effect: before?.pull
      ? pushCommit(change, before.pull)
      : openPullRequest(change, { branch, draft: true, title: `Prototype: ${slug} (not for merging)` }),
    risk: "A prototype is exempt from the checks, and sereno refuses to merge it.",
  });
  if (status === "failed")
    throw new Problem(
      `The prototype was approved, but not shown: ${note}`,
      "Put that right, then run `sereno resume`.",
    );
  if (status !== "applied") return undefined;
  const pull = result?.number;
  return {
    where: `the branch ${branch}`,
    pull: pull === undefined ? undefined : { pull, branch, expected: change.commit },
  };
}

/** The chosen variant, or what the owner wants of another round. */
function pick(
  run: Run,
  variants: Variant[],
  file: string,
): Promise<(Variant & { variant: number; note: string }) | string> {
  const names = variants.map(({ name }, index) => `${index + 1} ${name}`).join(", ");
  const question = `Which variant: ${names}? Open ${file}, and switch with the arrow keys.\nAnswer with its number ("2", or "2: a note"), say what another round should try, or answer "stop".`;
  return askUntil(run, "pick", { question, because: "no variant was chosen" }, (said) => {
    const [, number, note = ""] = /^(?:pick |variant |#)*(\d+)\s*(?:[:,.]\s*(.*))?$/is.exec(said.trim()) ?? [];
    const index = number ? Number(number) - 1 : variants.findIndex(({ name }) => says(said, name.toLowerCase()));
    const chosen = variants[index];
    if (chosen) return { ...chosen, variant: index + 1, note };
    return number ? undefined : said;
  });
}
