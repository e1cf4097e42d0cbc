import * as z from "zod";
import { validate } from "../../base/validate.ts";
import type { Site } from "../../web/app.ts";
import { startServer } from "../../web/server.ts";
import { openContext } from "../context.ts";
import { openHome } from "../home.ts";
import { makeLoop } from "../loop.ts";
import { canPrompt, type Flags, print, printProblem, say } from "../output.ts";

export interface WebFlags extends Flags {
  port?: string;
  open?: boolean;
}

const port = z.int().min(1024).max(65_535);

export function main(flags: WebFlags): Promise<void> {
  return servePage(flags, "");
}

/** Serves until it is interrupted. A run that it was moving on goes on at the next tick. */
export async function servePage(flags: WebFlags, path: string): Promise<void> {
  const wanted =
    flags.port === undefined ? 0 : validate(port, Number(flags.port), () => "--port", "Give a number such as 4020.");
  const site: Site = {
    home: openHome(flags),
    open: () => openContext(flags),
    async advance(context, run) {
      const loop = makeLoop(context);
      await loop
        .advance(run)
        .then(() => loop.deliverOwnNotices())
        .catch(printProblem);
    },
  };
  const invite = await startServer(site, wanted);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(0));
  const url = invite(path, { once: false });
  print(flags, { url }, () => url);
  say("Whoever has this link on this machine can decide as you. Ctrl-C stops the page.");
  if (flags.open === false || !canPrompt(flags)) return;
  const { default: open } = await import("open");
  await open(invite(path, { once: true })).catch(() => say("No browser could be started: open the link yourself."));
}
