// Who may come in: a browser on this machine that was given the link.
import { randomBytes } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { digest } from "../base/digest.ts";

const COOKIE = "sereno";
const random = (bytes: number): string => randomBytes(bytes).toString("hex");

export class Door {
  /**
   * Every page is under this path. A browser sends a host's cookies to all of its ports, so the cookie
   * is tied to a path that no other local server knows, and is never sent to one.
   */
  readonly base = `/${random(12)}/`;
  readonly #session = random(32);
  /** By digest, so that the time a look-up takes says nothing of a token. */
  readonly #tokens = new Map<string, { once: boolean }>();

  /** `once` is for a link that goes on a command line, which other users can read. */
  newToken(use: { once: boolean }): string {
    const token = random(24);
    this.#tokens.set(digest(token), use);
    return token;
  }

  /** Its refusals are plain text, since a page would give `base` away. */
  guard(port: number): MiddlewareHandler {
    return async (c, next) => {
      const host = c.req.header("host");
      if (host !== `127.0.0.1:${port}` && host !== `localhost:${port}`)
        return c.text(`This page answers only as 127.0.0.1:${port} or localhost:${port}.`, 403);
      const origin = c.req.header("origin");
      const onlyLooks = c.req.method === "GET" || c.req.method === "HEAD";
      if (origin === undefined ? !onlyLooks : origin !== `http://${host}`)
        return c.text("That request did not come from sereno's own page, so nothing was done.", 403);

      const url = new URL(c.req.url);
      const token = url.searchParams.get("token");
      const isInside = url.pathname.startsWith(this.base);
      const isKnown = isInside && digest(getCookie(c, COOKIE) ?? "") === digest(this.#session);
      if (isInside && onlyLooks && token !== null && (this.#take(token) || isKnown)) {
        setCookie(c, COOKIE, this.#session, { path: this.base, httpOnly: true, sameSite: "Lax" });
        url.searchParams.delete("token");
        return c.redirect(url.pathname + url.search, 303);
      }
      if (isKnown) return next();
      return c.text("Open the link that `sereno web` printed. Each start of it prints a new one.", 403);
    };
  }

  #take(token: string): boolean {
    const use = this.#tokens.get(digest(token));
    if (use?.once) this.#tokens.delete(digest(token));
    return use !== undefined;
  }
}
