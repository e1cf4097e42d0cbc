import type { Overview } from "../../schedule/overview.ts";
import { leftOutText, outlookBlocks, quietRuns, type Trouble, troublesOf } from "../../schedule/overview-blocks.ts";
import { unlessDamaged } from "../../store/document.ts";
import type { Home } from "../../store/home.ts";
import { isQuestion, type Proposal } from "../../store/records/proposal.ts";
import { type Content, type Html, html, htmlLine, htmlTime, toHtml } from "../../views/html.ts";
import type { RunRow } from "../../views/summary.ts";
import { linkTo, type Page, runList } from "../layout.ts";

interface Asked {
  run: RunRow;
  proposal: Proposal;
}

/** What `status` says, with links. The soonest deadline comes first. */
export function inboxPage(home: Home, overview: Overview): Page {
  const troubles = troublesOf(overview);
  const asked = overview.runs
    .flatMap((run) => run.proposals.map((proposal) => ({ run, proposal })))
    .filter(({ proposal }) => proposal.status === "pending")
    .sort((a, b) => Date.parse(a.proposal.deadline) - Date.parse(b.proposal.deadline));
  const cards = (questions: boolean): Html[] =>
    asked.filter(({ proposal }) => isQuestion(proposal) === questions).map((each) => askedCard(home, each));
  const quiet = quietRuns(overview);
  const count = troubles.length + asked.length;
  return {
    title: count > 0 ? `Inbox (${count})` : "Inbox",
    section: "Inbox",
    body: [
      html`<h1>Inbox</h1>`,
      section("Needs your attention", troubles.map(troubleCard)),
      section("Questions", cards(true)),
      section("Proposals", cards(false)),
      toHtml(outlookBlocks(overview, count === 0)),
      quiet.length > 0 && html`<h2>Latest runs</h2>${runList(quiet)}`,
      overview.leftOut > 0 && html`<p>${leftOutText(overview)}: see <a href="nights">Nights</a>.</p>`,
    ],
  };
}

function section(title: string, cards: Html[]): Content {
  return cards.length > 0 && html`<h2>${title} <small>${cards.length}</small></h2>${cards}`;
}

function troubleCard({ text, runs }: Trouble): Html {
  const latest = runs.at(-1);
  const link = latest && html`<p><a href="${linkTo(latest)}">Open the ${runs.length > 1 && "latest "}run</a></p>`;
  return html`<article class="card trouble"><p>${htmlLine(text)}</p>${link}</article>`;
}

function askedCard(home: Home, { run, proposal }: Asked): Html {
  const title = isQuestion(proposal) ? "a question" : summaryOf(home, { run, proposal });
  return html`<article class="card asked"><h3><a href="${linkTo(run.id)}">${run.repo}: ${title}</a></h3>
<p>${proposal.description}</p><small>${run.routine} · until ${htmlTime(proposal.deadline)}</small></article>`;
}

/** A damaged report must not hide the rest of the inbox; the run's own page names it. */
function summaryOf(home: Home, { run, proposal }: Asked): string {
  if (proposal.report < 0) return "a proposal";
  return unlessDamaged(
    () => home.run(run.id).report(proposal.report).read().summary,
    () => "a proposal whose report is damaged",
  );
}
