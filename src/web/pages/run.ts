import { existsSync } from "node:fs";
import { asProblem, type Problem } from "../../base/problem.ts";
import type { Home } from "../../store/home.ts";
import type { Proposal } from "../../store/records/proposal.ts";
import type { RunStore } from "../../store/run.ts";
import { describeOutcome } from "../../views/decision.ts";
import { type Content, html, htmlLine, toHtml } from "../../views/html.ts";
import { type RunRecords, readRun } from "../../views/records.ts";
import { runBlocks } from "../../views/run.ts";
import { unsavedFilesOf } from "../../views/unsaved.ts";
import { NotFound } from "../input.ts";
import { linkTo, navLink, type Page, problemBox, statusBadge } from "../layout.ts";
import { asking } from "./asking.ts";
import { diffView, filesView, logsView, timelineView } from "./evidence.ts";

export interface RunView {
  tab?: string | undefined;
  /** Whose diff to show. Default: the run's latest. */
  proposal?: string | undefined;
  /** This server is acting on a decision. */
  isMoving?: boolean;
  /** Why a decision did not count, with its note, so that the text is not lost. */
  refusal?: { problem: Problem; note: string | undefined };
}

const isPending = ({ status }: Proposal): boolean => status === "pending";

export async function runPage(home: Home, run: RunStore, view: RunView): Promise<Page> {
  const { tab = "", refusal } = view;
  const records = readRun(run);
  const { checkpoint, status, proposals } = records;
  const commit = proposals.find(({ name }) => name === view.proposal)?.effect.commit;
  const tabs = [
    { path: "", label: "Summary", render: () => summaryView(home, run, records) },
    { path: "diff", label: "Diff", render: () => diffView(home, records, commit) },
    { path: "logs", label: "Checks", render: () => logsView(run) },
    { path: "timeline", label: "Timeline", render: () => timelineView(records) },
    ...(existsSync(run.filesAt("")) ? [{ path: "files", label: "Files", render: () => filesView(run) }] : []),
  ];
  const current = tabs.find(({ path }) => path === tab);
  if (!current) throw new NotFound(`${run.id} has no page named ${tab}.`);
  const content = await (async () => current.render())().catch((error: unknown) => problemBox(asProblem(error)));
  const isAtWork = view.isMoving || status === "running";
  return {
    title: `${checkpoint.repo.name} · ${current.label}`,
    refreshes: isAtWork && tab === "" && !refusal && !proposals.some(isPending),
    body: [
      html`<h1><a href="nights/${run.id}">${checkpoint.repo.name} · ${checkpoint.routine}</a> <small>${checkpoint.period}</small> ${statusBadge(status)}</h1>`,
      html`<nav class="tabs" aria-label="Run">${tabs.map(({ path, label }) => navLink(label, linkTo(run.id, path), current.label))}</nav>`,
      refusal && problemBox(refusal.problem, refusal.note && html`<h3>Your text</h3><pre>${refusal.note}</pre>`),
      content,
    ],
  };
}

async function summaryView(home: Home, run: RunStore, records: RunRecords): Promise<Content> {
  const { proposals } = records;
  const unsavedFiles = await unsavedFilesOf(home, run, records);
  const whole = toHtml(runBlocks(records, { whole: true, unsavedFiles }));
  const pending = proposals.filter(isPending);
  const settled = proposals.findLast((proposal) => !isPending(proposal));
  return [
    settled && html`<p class="card" role="status">${htmlLine(describeOutcome(settled))}</p>`,
    pending.map((proposal) => asking(records, proposal)),
    pending.length > 0
      ? html`<details class="fold"><summary>The whole run, with its details</summary><div>${whole}</div></details>`
      : whole,
  ];
}
