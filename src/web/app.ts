import { type Context as Exchange, Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { Refused } from "../approval/decide.ts";
import { asProblem, BadInput } from "../base/problem.ts";
import { decideHere } from "../schedule/decide-here.ts";
import { overviewOf } from "../schedule/overview.ts";
import type { Context, Home } from "../store/home.ts";
import type { RunStore } from "../store/run.ts";
import type { Door } from "./door.ts";
import { NotFound, readCalendarQuery, readDecision, TooLarge } from "./input.ts";
import { linkTo, type Page, problemPage, renderPage } from "./layout.ts";
import { nightsPage, seriesPage } from "./pages/calendar.ts";
import { inboxPage } from "./pages/inbox.ts";
import { runPage } from "./pages/run.ts";
import { STYLE } from "./style.ts";

/** What the page needs of the program around it. */
export interface Site {
  home: Home;
  /** Read afresh for each use, so that an edit to the config counts. */
  open(): Context;
  /** Takes a run as far as it goes after a decision. It never rejects. */
  advance(context: Context, run: RunStore): Promise<void>;
}

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: ["'self'"],
    imgSrc: ["data:"],
    formAction: ["'self'"],
    baseUri: ["'self'"],
    frameAncestors: ["'none'"],
  },
  // With no-referrer, a browser sends its forms with `Origin: null`.
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

export function makeApp(site: Site, door: Door, port: number): Hono {
  const { home } = site;
  const advancing: string[] = [];
  const show = (c: Exchange, page: Page, status: ContentfulStatusCode = 200): Response =>
    c.html(renderPage(page, door.base), status, { "cache-control": "no-store" });
  const runOf = (id: string): RunStore => {
    if (/^[\w-]{1,200}$/.test(id) && home.run(id).checkpoint.exists()) return home.run(id);
    throw new NotFound(`There is no run ${id}.`);
  };

  const app = new Hono().use(HEADERS, door.guard(port));
  app.notFound((c) => show(c, problemPage(new NotFound("There is no such page.")), 404));
  app.onError((error, c) => show(c, problemPage(asProblem(error)), statusOf(error)));

  const at = <Path extends string>(path: Path): `/${Path}` => (door.base + path) as `/${Path}`;
  app.get(at("style.css"), (c) => c.body(STYLE, 200, { "content-type": "text/css", "cache-control": "max-age=86400" }));
  app.get(at(""), (c) =>
    show(
      c,
      inboxPage(
        home,
        overviewOf(home, () => site.open().config, new Date()),
      ),
    ),
  );
  app.get(at("nights"), (c) => show(c, nightsPage(site.open(), readCalendarQuery(c.req.query()), new Date())));
  app.get(at("nights/:id"), (c) => show(c, seriesPage(home, runOf(c.req.param("id")), c.req.query("night"))));
  app.get(at("runs/:id/:tab?"), async (c) => {
    const run = runOf(c.req.param("id"));
    const view = { tab: c.req.param("tab"), proposal: c.req.query("proposal"), isMoving: advancing.includes(run.id) };
    return show(c, await runPage(home, run, view));
  });
  app.post(at("runs/:id"), async (c) => {
    const run = runOf(c.req.param("id"));
    const { verdict, note, through, ...shown } = await readDecision(c.req.raw);
    let context: Context | undefined;
    try {
      context = site.open();
      await decideHere(context, run, shown, { verdict, note, through, via: "web" });
    } catch (error) {
      // It may have been refused for a reply or a deadline that no pass has acted on yet.
      if (context && error instanceof Refused) advance(context, run);
      return show(c, await runPage(home, run, { refusal: { problem: asProblem(error), note } }), statusOf(error));
    }
    advance(context, run);
    return c.redirect(door.base + linkTo(run.id), 303);
  });

  function advance(context: Context, run: RunStore): void {
    advancing.push(run.id);
    site.advance(context, run).finally(() => advancing.splice(advancing.indexOf(run.id), 1));
  }
  return app;
}

function statusOf(error: unknown): ContentfulStatusCode {
  if (error instanceof NotFound) return 404;
  if (error instanceof TooLarge) return 413;
  if (error instanceof Refused) return 409;
  return error instanceof BadInput ? 400 : 500;
}
