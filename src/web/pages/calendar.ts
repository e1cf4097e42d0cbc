import { plural } from "../../base/text.ts";
import type { Job } from "../../config/config.ts";
import { SERIES_LENGTH } from "../../schedule/open.ts";
import { localDate } from "../../schedule/period.ts";
import type { Context, Home } from "../../store/home.ts";
import type { RunStore } from "../../store/run.ts";
import { type Content, type Html, html } from "../../views/html.ts";
import { rowsOf } from "../../views/summary.ts";
import type { CalendarQuery } from "../input.ts";
import { linkTo, type Page, runList } from "../layout.ts";
import { datesUpTo, jobsOf, MARKS, type Mark, type Night, nightOf, nightsOf } from "../nights.ts";

const NIGHTS_SHOWN = 14;
const ROWS_SHOWN = 12;

/** A sign as well as a colour, for readers who cannot tell the colours apart. */
const LEGEND: Record<Mark, [sign: string, meaning: string]> = {
  asking: ["?", "waits for you"],
  failed: ["✗", "failed"],
  missed: ["!", "missed"],
  unfinished: ["…", "unfinished"],
  applied: ["✓", "approved and done"],
  closed: ["–", "closed"],
  done: ["•", "done, nothing applied"],
  paused: ["z", "paused"],
  older: ["‹", `before the latest ${SERIES_LENGTH} runs`],
};

export function nightsPage(context: Context, query: CalendarQuery, now: Date): Page {
  const { repo, back, page } = query;
  const { timezone } = context.config;
  const dates = datesUpTo(localDate(timezone, now), back * NIGHTS_SHOWN, NIGHTS_SHOWN);
  const jobs = jobsOf(context).filter((job) => job.repo.name.toLowerCase().includes(repo.toLowerCase()));
  const rows = jobs
    .slice(page * ROWS_SHOWN, (page + 1) * ROWS_SHOWN)
    .map((job) => ({ job, nights: nightsOf(context, job, dates, now) }));
  const pages = Math.ceil(jobs.length / ROWS_SHOWN);
  const turn = (label: string, to: Partial<CalendarQuery>): Html => {
    const next = { ...query, ...to };
    const search = new URLSearchParams({ repo: next.repo, back: `${next.back}`, page: `${next.page}` });
    return html`<a href="nights?${String(search)}">${label}</a>`;
  };
  const used = MARKS.filter((mark) => rows.some(({ nights }) => nights.some((night) => night.mark === mark)));
  const table = html`<table class="nights"><thead><tr><td></td>${dates.map(dateHeader)}</tr></thead><tbody>${rows.map(row)}</tbody></table>
<ul class="legend">${used.map((mark) => html`<li><span class="mark ${mark}" aria-hidden="true">${LEGEND[mark][0]}</span>${LEGEND[mark][1]}</li>`)}</ul>`;
  return {
    title: "Nights",
    section: "Nights",
    body: html`<h1>Nights <small>${dates[0]} to ${dates.at(-1)}, ${timezone}</small></h1>
<div class="bar"><form action="nights" role="search"><input type="search" name="repo" value="${repo}" aria-label="Repository" placeholder="Repository"><input type="hidden" name="back" value="${back}"><button>Find</button></form>
<nav aria-label="Dates">${[turn("← Earlier", { back: back + 1 }), back > 0 && turn("Later →", { back: back - 1 })]}</nav></div>
${rows.length > 0 ? table : html`<p>${repo ? `No repository's name holds "${repo}".` : "There is no repository to show."}</p>`}
${pages > 1 && html`<nav aria-label="Repositories">${[page > 0 && turn("← Previous", { page: page - 1 }), html`<span>Page ${page + 1} of ${pages}</span>`, page + 1 < pages && turn("Next →", { page: page + 1 })]}</nav>`}`,
  };
}

function dateHeader(date: string): Html {
  return html`<th scope="col" abbr="${date}"><small>${new Date(date).toUTCString().slice(0, 2)}</small>${Number(date.slice(8))}</th>`;
}

function row({ job, nights }: { job: Job; nights: Night[] }): Html {
  return html`<tr><th scope="row">${job.repo.name} <small>${job.routine}</small></th>${nights.map((night) => html`<td>${cell(job, night)}</td>`)}</tr>`;
}

function cell({ repo }: Job, { date, mark, runs }: Night): Content {
  if (!mark) return html`<span class="mark"></span>`;
  const [sign, meaning] = LEGEND[mark];
  const label = `${repo.name}, ${date}: ${meaning}${runs.length > 1 ? ` (${plural(runs.length, "run")})` : ""}`;
  const [run] = runs;
  if (!run) return html`<span class="mark ${mark}" role="img" aria-label="${label}" title="${label}">${sign}</span>`;
  const href = runs.length > 1 ? `nights/${run.id}?night=${date}` : linkTo(run.id);
  return html`<a class="mark ${mark}" href="${href}" aria-label="${label}" title="${label}">${sign}${runs.length > 1 && html`<sub>${runs.length}</sub>`}</a>`;
}

/** The latest runs of the same routine on the same repository as `run`, or those of one night. */
export function seriesPage(home: Home, run: RunStore, night: string | undefined): Page {
  const { repo, routine, timezone } = run.checkpoint.read();
  const runs = home
    .series(repo, routine)
    .read()
    .filter((entry) => night === undefined || nightOf(entry, timezone) === night)
    .map(({ id }) => home.run(id))
    .filter(({ checkpoint }) => checkpoint.exists());
  const title = `${repo.name} · ${routine}`;
  return {
    title,
    section: "Nights",
    body: html`<h1>${title} <small>${night ?? "latest runs"}</small></h1>${runList(rowsOf(runs.reverse()))}`,
  };
}
