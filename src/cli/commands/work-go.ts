// work next and work auto.

import { Problem } from "../../base/problem.ts";
import { release, resume } from "../../engine/control.ts";
import { ownerOf } from "../../schedule/start.ts";
import { isHeldUp } from "../../store/records/checkpoint.ts";
import { openContext } from "../context.ts";
import { follow } from "../follow.ts";
import { makeLoop } from "../loop.ts";
import { say } from "../output.ts";
import { findWork, settingsOf, stagesOf, type WorkFlags } from "../work.ts";

export const next = { main: (flags: WorkFlags, slug?: string): Promise<void> => go("one", flags, slug) };
export const auto = { main: (flags: WorkFlags, slug?: string): Promise<void> => go("all", flags, slug) };

async function go(reach: "one" | "all", flags: WorkFlags, slug: string | undefined): Promise<void> {
  const settings = settingsOf(flags);
  const context = openContext(flags);
  const run = findWork(context.home, slug);
  const checkpoint = run.checkpoint.read();
  const { ending, waiting, repo, released } = checkpoint;
  if (ending?.status === "closed")
    throw new Problem(`${run.id} is closed. ${ending.why?.message}`, ending.why?.remedy ?? "");
  if (isHeldUp(checkpoint)) resume(context, run, await ownerOf(context), { repo });
  const isGiven = Object.keys(settings).length > 0;
  if (isGiven && !waiting?.held && !ending)
    say("· A stage that has begun keeps the model, effort and parallel that it began with");
  // Giving `auto` again, after an answer, keeps what the last one said.
  release(run, reach, reach === "all" && !isGiven && released && !released.name ? released.settings : settings);
  await follow({ ...flags, more: stagesOf, whole: false }, makeLoop(context, { attended: true }), run);
}
