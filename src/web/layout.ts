import type { Problem } from "../base/problem.ts";
import { type Content, type Html, html } from "../views/html.ts";
import { gistOf, type RunRow } from "../views/summary.ts";

export interface Page {
  title: string;
  body: Content;
  section?: "Inbox" | "Nights";
  /** It shows work in progress and holds no form, so it loads itself again. */
  refreshes?: boolean;
}

/** Links are relative to `base`. The empty icon stops the browser from asking for one. */
export function renderPage({ title, body, section, refreshes }: Page, base: string): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${refreshes && html`<meta http-equiv="refresh" content="2">`}
<title>${title} · sereno</title>
<base href="${base}">
<link rel="stylesheet" href="style.css">
<link rel="icon" href="data:,">
<header><b>sereno</b><nav aria-label="Site">${[navLink("Inbox", "./", section), navLink("Nights", "nights", section)]}</nav></header>
<main>${body}</main>
</html>`.toString();
}

export function navLink(label: string, href: string, current: string | undefined): Html {
  return html`<a href="${href}" aria-current="${label === current ? "page" : "false"}">${label}</a>`;
}

export function linkTo(id: string, tab = ""): string {
  return `runs/${encodeURIComponent(id)}${tab && `/${tab}`}`;
}

export function problemBox({ message, remedy }: Problem, more?: Content): Html {
  return html`<div class="card trouble" role="alert"><p><strong>${message}</strong></p><p>${remedy}</p>${more}</div>`;
}

export function problemPage(problem: Problem): Page {
  return { title: "Problem", body: html`<h1>That did not work</h1>${problemBox(problem)}` };
}

export function statusBadge(status: RunRow["status"]): Html {
  return html`<span class="badge ${status}">${status}</span>`;
}

export function runList(rows: RunRow[]): Html {
  const item = (row: RunRow): Html =>
    html`<li>${statusBadge(row.status)}<div><a href="${linkTo(row.id)}">${row.id}</a><small>${gistOf(row)}</small></div></li>`;
  return html`<ul class="runs">${rows.map(item)}</ul>`;
}
