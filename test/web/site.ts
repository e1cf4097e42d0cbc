import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { World } from "../support/world.ts";

/** What a package, an issue or an agent might say. */
export const MARKUP = `<b id="theirs">x</b> & "y"`;

/** Asks a question, has a file signed, then proposes a change that can be sent back. */
export const NOTES = `
import { defineRoutine, openPullRequest, signFiles } from "sereno";
const MARKUP = ${JSON.stringify(MARKUP)};
export default defineRoutine({
  name: "notes",
  version: 1,
  async execute(run) {
    let words = await run.ask("words", "Which words? " + MARKUP);
    const texts = { "plan.md": "# Plan\\n" + MARKUP + "\\n" };
    await run.step("plan", () => run.files.write("plan", texts));
    await run.propose("gate", { effect: signFiles("plan", texts, { title: "the plan" }), risk: [] });
    for (let round = 1; ; round++) {
      const turn = run.scope("round-" + round);
      const change = await turn.change("write", "Write", (tree) => tree.write("README.md", words + "\\n" + MARKUP + "\\n"));
      await turn.check("verify", change);
      await run.report({ summary: "Round " + round + " " + MARKUP });
      const { status, note } = await turn.propose("pr", { effect: openPullRequest(change), risk: MARKUP, revise: "Other words?" });
      if (status !== "revised") return;
      words = note;
    }
  },
});`;

/** Starts `sereno web`, or `show --web`, and reads its link. */
export async function startPage(w: World, ...args: string[]) {
  const child = w.sereno(...(args.length > 0 ? args : ["web"]));
  const [link] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    child.then(({ all }) => Promise.reject(new Error(all))),
  ]);
  return { child, link: link as string };
}

/** Unlike fetch, this can send any Host. */
export async function send(url: string | URL, headers: Record<string, string> = {}, body?: string) {
  const sent = request(url, { method: body === undefined ? "GET" : "POST", headers, agent: false }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** A client that has followed the link, as a browser does. */
export async function visit(link: string) {
  const { origin, pathname } = new URL(link);
  const base = `${origin}/${pathname.split("/")[1]}/`;
  const [cookie] = (await send(link)).headers["set-cookie"][0].split(";");
  return {
    base,
    origin,
    cookie,
    get: (path = "") => send(base + path, { cookie }),
    post: (path: string, fields: Record<string, string>) =>
      send(base + path, { cookie, origin }, String(new URLSearchParams(fields))),
  };
}
