import { asProblem } from "../../base/problem.ts";
import { scrubbedJson } from "../../base/scrub.ts";
import { timestamp } from "../../base/time.ts";
import { checkSlackSetUp } from "../../config/audience.ts";
import { serve } from "../../schedule/serve.ts";
import type { Context } from "../../store/home.ts";
import { openContext } from "../context.ts";
import { keepHeapSmall } from "../heap.ts";
import { makeLoop } from "../loop.ts";
import { type Flags, say } from "../output.ts";

export async function main(flags: Flags): Promise<void> {
  const reload = (): Context => {
    const context = openContext(flags);
    checkSlackSetUp(context.config);
    return context;
  };
  let last = "";
  const log = (text: string): void => {
    if (text !== last && flags.json) console.log(scrubbedJson({ at: timestamp(), text }));
    else if (text !== last) say(`${timestamp()} ${text}`);
    last = text;
  };
  const onProblem = (error: unknown): void => log(`${asProblem(error).message} ${asProblem(error).remedy}`);
  const tidyLater = keepHeapSmall();
  const loop = makeLoop(reload(), {
    onProblem,
    onWorked(run) {
      log(`${run.id}: ${run.checkpoint.read().ending?.status ?? "waiting"}`);
      tidyLater();
    },
  });
  // Its runs' processes end with it, and go on from their checkpoints at the next start.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(0));
  log(`Serving ${loop.context.home.path}`);
  await serve(loop, { reload, log, onProblem });
}
