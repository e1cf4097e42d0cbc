// One issue as its run knows it, and the bookkeeping that its label authorises.
import {
  type Block,
  clip,
  type EffectRequest,
  type Mandate,
  type Outcome,
  Problem,
  type Report,
  type Run,
} from "../../src/index.ts";
import { gitHubOf, isAmong, trustedOnly } from "../shared/trust.ts";
import { authorityFor, obstacleTo } from "./choose.ts";
import type { Options, Take } from "./options.ts";

export const TAKEN = "Taken by sereno";
const LONGEST_TALK = 40_000;

export interface Ticket {
  number: number;
  title: string;
  body: string;
  /** What trusted people have said under it, with sereno's own questions. */
  talk: string;
  isCritical: boolean;
  hadQuestion: boolean;
  authority: string;
  mandate: Mandate;
}

/** Read once, so that a later edit reaches no agent. Gives the reason if it is not to be built after all. */
export async function readTicket(run: Run, options: Options, take: Take): Promise<Ticket | string> {
  const { labels, reviewers = [] } = options;
  const github = gitHubOf(run);
  const issue = await github.issue(take.issue);
  const obstacle = obstacleTo(issue, options);
  if (!issue || obstacle) return obstacle ?? "gone";
  const labelling = await authorityFor(github, issue, options);
  if (typeof labelling === "string") return labelling;
  if (labelling.id !== take.labelling) return "labelled again, which gives it another run";
  const talk = (await trustedOnly(github, reviewers, await github.comments(issue.number)))
    .filter(({ isOwn, body }) => !(isOwn && body.startsWith(TAKEN)))
    .map(
      ({ isOwn, author, body }) =>
        `${isOwn ? "An earlier agent" : author} wrote:\n${clip(body.replace(/<!-- sereno:.*$/, "").trim(), 8_000)}`,
    );
  return {
    number: issue.number,
    title: issue.title,
    body: issue.body,
    // The end, since the answer to a question comes last.
    talk: talk.join("\n\n").slice(-LONGEST_TALK),
    isCritical: isAmong(labels.critical, issue.labels),
    hadQuestion: isAmong(labels.needsInfo, issue.labels),
    authority: `the ${labels.ready} label (from ${labelling.by})`,
    mandate: { issue: issue.number, label: labels.ready, labelling: labelling.id },
  };
}

/** Whether the issue has been closed or has lost its label since. If so, the report says it. */
export async function isCalledOff(run: Run, ticket: Ticket): Promise<boolean> {
  const end = await run.step("wanted", () => gitHubOf(run).endOf(ticket.mandate));
  if (end) await tell(run, ticket, `called off before its pull request. ${end}`);
  return end !== undefined;
}

export async function keepBooks(
  run: Run,
  name: string,
  { authority }: Ticket,
  effect: EffectRequest,
): Promise<Outcome> {
  const outcome = await run.propose(name, { effect, risk: [], policy: authority });
  stopIfFailed(outcome);
  return outcome;
}

/** Its code says whether the next issue would fail the same way. */
export function stopIfFailed({ status, note, fault }: Outcome): void {
  if (status !== "failed") return;
  throw new Problem(
    `It was approved, but not done: ${note}`,
    fault?.remedy ?? "",
    fault?.code ? { code: fault.code } : {},
  );
}

export function tell(
  run: Run,
  { number, title }: Pick<Ticket, "number" | "title">,
  state: string,
  more: Partial<Report> = {},
): Promise<void> {
  return run.report({ ...more, summary: `#${number} ${clip(title, 100)}: ${state}`, data: { issue: number, state } });
}

export function paragraphs(text: string): Block[] {
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => ({ type: "text", text: line }));
}
