// A signed plan, or a chosen prototype, as issues for the queue to build.
import {
  BadInput,
  clip,
  createIssues,
  type Look,
  list,
  Problem,
  plural,
  type Run,
  toMarkdown,
} from "../../src/index.ts";
import { join } from "../shared/prompts.ts";
import { recall } from "./answers.ts";
import { readPlan } from "./checks/plan.ts";
import { type Choice, type Signed, type Story, type WorkData, workData } from "./data.ts";
import { type Definitions, findWorkflow } from "./definitions.ts";
import { draft } from "./draft.ts";
import { Interview } from "./interview.ts";
import { bullets, quote } from "./prompt.ts";
import type { Purse } from "./purse.ts";
import { tell } from "./report.ts";
import type { Options, Tickets } from "./schema.ts";
import { beginWork, type Work } from "./work.ts";

/** An agent in the queue sees only the issue, so it carries what the story leans on. */
const CARRIED = /\/(intent|scope|design|contracts)\.md$/;

/** True if the issues were made. */
export async function proposeTickets(
  run: Run,
  work: Work,
  { stories = [], documents }: Pick<Signed, "stories" | "documents">,
  label: string,
  risks: string[] = [],
): Promise<boolean> {
  const issues = stories.map(({ title, body, paths, done, stakes, depends_on }) => ({
    title,
    labels: [label],
    blockedBy: depends_on.map((id) => stories.findIndex((story) => story.id === id)),
    body: toMarkdown([
      { type: "text", text: `Part of ${work.slug}: ${clip(work.goal, 1_000)}` },
      { type: "code", title: "The story", text: clip(body || title, 15_000) },
      ...list(
        "Paths",
        paths.map((code) => ({ code })),
      ),
      ...list(
        "Done when these exit 0",
        done.map((code) => ({ code })),
      ),
      ...list("Stakes", stakes ? [stakes] : []),
      ...Object.entries(documents).flatMap(([name, text]) =>
        CARRIED.test(name) ? [{ type: "code" as const, title: name, text: clip(text, 8_000) }] : [],
      ),
    ]),
  }));
  await tell(run, work, `make ${plural(issues.length, "ticket")}?`, {
    blocks: list(
      "Tickets",
      stories.map(
        ({ id, title, depends_on }) =>
          `${id} ${title}${depends_on.length > 0 ? ` (blocked by ${depends_on.join(", ")})` : ""}`,
      ),
    ),
    details: stories.map(({ id, body }) => ({ type: "code", title: id, text: clip(body, 3_000) })),
  });
  const { status, result, note } = await run.propose("issues", {
    effect: createIssues(issues),
    risk: [`Each is labelled ${label}, so the queue may build it. Each quotes the signed intent and design.`, ...risks],
  });
  // Some may exist already. Going on would build them here too, and asking afresh would double them.
  if (status === "failed")
    throw new Problem(
      `The tickets were approved, but not all made: ${note}`,
      `Put that right, then run \`sereno work tickets ${work.slug}\`, which makes only the rest.`,
    );
  work.tickets = result?.numbers;
  return status === "applied";
}

/** For work that is no longer waiting between Plan and Build, a run of its own makes the tickets. */
export async function ticketsOfEarlierRun(
  run: Run,
  { of, label }: Tickets,
  definitions: Definitions,
  options: Options,
  purse: Purse,
): Promise<void> {
  const { goal, scope = "", stages, signed, ended } = await run.step("signed", () => findSigned(run, of));
  const workflow = {
    ...findWorkflow(definitions, scope),
    guidance: undefined,
    order: ["what", "how", "plan"],
    skip: [],
  };
  const work = beginWork(workflow, definitions.stages, { ...options, goal }, purse);
  const stories = signed.stories ?? (await planChoice(run.scope("plan"), work, signed));
  work.slots = [];
  const build = signed.stories && stages.find(({ name }) => name === "build")?.status;
  const isBuiltHere = build && build !== "skipped" && !(build === "pending" && ended);
  const risks = isBuiltHere ? ["The work's own Build takes these stories too, so they may be built twice."] : [];
  const made = await proposeTickets(run, work, { ...signed, stories }, label, risks);
  await tell(run, work, made ? "the tickets are made" : "no tickets were made");
}

function findSigned(look: Look, run: string): WorkData & { signed: Signed; ended: boolean } {
  for (const { id, reports, ended } of look.history()) {
    const data = id === run ? workData.safeParse(reports.at(-1)?.data).data : undefined;
    if (data?.signed) return { ...data, signed: data.signed, ended };
  }
  throw new BadInput(
    `${run} has no signed plan and no chosen prototype.`,
    "`sereno work status` shows where it stands.",
  );
}

/** A prototype has no stories, so Plan writes them. The proposal of the issues is its gate. */
async function planChoice(run: Run, work: Work, { documents, choice }: Signed): Promise<Story[]> {
  const slot = work.slots.find(({ name }) => name === "plan");
  if (!slot || !choice) return [];
  for (const other of work.slots.filter((each) => each !== slot)) {
    const own = Object.entries(documents).filter(([path]) => path.includes(`-${other.name}/`));
    other.signed = Object.fromEntries(own.map(([path, text]) => [path.slice(path.indexOf("/") + 1), text]));
  }
  work.workflow.guidance = aboutChoice(choice);
  await recall(run, work);
  const { plan, faults } = readPlan(await draft(run, work, slot, new Interview(work)));
  if (!plan)
    throw new Problem(
      `The prototype could not be cut into stories.\n${bullets(faults)}`,
      "`sereno work tickets --again` tries afresh.",
    );
  const pointer = `The screen to build is variant ${choice.variant} (${choice.name}) of the prototype: ${choice.where}`;
  return plan.waves.flat().map((story) => ({ ...story, body: `${story.body}\n\n${pointer}` }));
}

function aboutChoice({ name, idea, note, html }: Choice): string {
  return join(
    `The owner chose this variant of a prototype, "${name}": ${idea} ${note && `They added: ${note}`}`,
    "Plan the real screen, in the project's own way. The prototype's code is thrown away, and the builders will not have it: each story must describe the layout and behaviour that it needs.",
    quote({ "variant.html": html }),
  );
}
