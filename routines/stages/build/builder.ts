// A story's builder, and the owner's help when it is stuck.
import { clip, type Proof, type Run } from "../../../src/index.ts";
import { type Brief, type Built, build } from "../../shared/build.ts";
import { join, section } from "../../shared/prompts.ts";
import { keepAnswer } from "../answers.ts";
import { askUntil, says } from "../ask.ts";
import type { Story } from "../data.ts";
import { bullets, contextOf } from "../prompt.ts";
import { voiceOf } from "../voice.ts";
import type { Slot, Work } from "../work.ts";

const PART_OF_MORE =
  "What follows describes the whole work. It binds this story, but what it asks beyond this story falls to others.";

export type Commit = { commit: string };

/** `proof` is the last check of this work, which may have run on another commit. */
export type Checked = Commit & { proof?: Proof | undefined };

/** What Build's parts work with. */
export interface Site {
  work: Work;
  slot: Slot;
  /** What the owner chose to live with. */
  accepted: string[];
  /** The commands among that, which no agent need try to mend again. */
  excused: Set<string>;
  /** What the owner said when a story was stuck. */
  guidance: { story: string; note: string }[];
}

/** The story, what was signed, and all that the owner has said so far. Its builders and its reviewer start from this. */
export function goalOf({ work, slot, guidance }: Site, { id, title, body, paths }: Story): string {
  const said = guidance.filter(({ story }) => story === id).map(({ note }) => note);
  return join(
    `Story ${id}: ${title}`,
    body,
    `paths: ${paths.join(", ")}`,
    section("What the owner has since said of this story, which overrides it", bullets(said)),
    PART_OF_MORE,
    contextOf(work, slot),
  );
}

/** A brief less its goal, which is written when each agent starts. */
export type Job = Omit<Brief, "goal">;

export function briefOf(site: Site, story: Story, from: Commit): Job {
  const { id, title, done } = story;
  return {
    criteria: [{ text: `Every acceptance criterion of story ${id} holds`, check: done.at(-1) }],
    checks: done,
    message: `${title}\n\nStory ${id} of ${site.work.slug}.`,
    from: { commit: from.commit },
    // Failing here would end days of work that no resume could save. The owner can stop answering.
    mostQuestions: Infinity,
    explore: false,
    reviewer: false,
    ...voiceOf(site.slot),
  };
}

/** Several builders may be at work, so a question says whose it is. Its answer is kept for the agents that follow. */
export function buildStory(run: Run, site: Site, story: Story, brief: Job): Promise<Built> {
  const { id, title } = story;
  async function ask(name: string, question: string): Promise<string> {
    const answer = await run.ask(name, `The builder of story ${id} (${title}) asks: ${question}`);
    keepAnswer(site.work, question, answer);
    return answer;
  }
  const goal = join(goalOf(site, story), section("How to build it", site.slot.stage.template));
  return build({ ...run, ask }, { ...brief, goal });
}

/** Asks the owner for as long as a build does not pass. The result is one commit on the brief's parents. */
export async function seeThrough(
  run: Run,
  site: Site,
  story: Story,
  brief: Job,
  first: Built,
): Promise<Checked | undefined> {
  let built = first;
  let { change, failure, proof } = first;
  for (let round = 1; built.status !== "built"; round += 1) {
    const trouble = failure
      ? `${brief.merge ? "Its merge conflicts, and after the agent's tries" : "After the builder's tries"} ${failure.command ?? `the ${failure.gate} gate`} still fails:\n${clip(failure.lines, 1_200)}`
      : `Its builder changed nothing, and said: ${clip(built.said, 600)}`;
    const note = await askOwner(
      run.scope(`stuck-${round}`),
      site,
      story,
      trouble,
      failure?.gate !== "conflicts" && failure?.gate !== "secrets",
    );
    if (note === undefined) {
      site.accepted.push(
        `${story.id} was accepted although ${failure ? `${failure.command ?? failure.gate} failed` : "nothing was changed"}.`,
      );
      if (failure?.command) site.excused.add(failure.command);
      break;
    }
    const origin = change ? { from: change, merge: undefined } : {};
    built = await buildStory(run.scope(`again-${round}`), site, story, {
      ...brief,
      ...origin,
      note: join(brief.note, trouble, section("The owner says", note)),
    });
    if (built.change) ({ change, failure, proof } = built);
  }
  const parents = [brief.from ?? run.start, ...(brief.merge ? [brief.merge] : [])];
  if (!change) return undefined;
  const { commit } = change === first.change ? change : await recommit(run, "recommit", brief, change, parents);
  return { commit, proof };
}

/** The same files as one commit on `parents`, with the tries left out of history. */
export async function recommit(
  run: Run,
  name: string,
  { message = name }: Job,
  files: Commit,
  parents: Commit[],
): Promise<Commit> {
  const [from = run.start] = parents;
  return (await run.change(name, message, () => {}, { from, merge: files, parents })) ?? from;
}

/** The owner's guidance, or undefined if they accept things as they are. */
export async function askOwner(
  run: Run,
  { guidance }: Site,
  { id, title }: Story,
  trouble: string,
  canAccept: boolean,
): Promise<string | undefined> {
  const accept = canAccept ? ' "accept" to go on with it as it is, or' : "";
  const question = `Story ${id} (${title}) is stuck. ${trouble}\nSay what the builder should do, or answer${accept} "stop" to end the work.`;
  const note = await askUntil(run, "ask", { question, because: `story ${id} was given up` }, (said) =>
    canAccept || !says(said, "accept") ? said : undefined,
  );
  if (says(note, "accept")) return undefined;
  guidance.push({ story: id, note });
  return note;
}
