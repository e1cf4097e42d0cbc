// One issue's run in the test's own process, on a clock that jumps over each wait. GitHub and the agent are as in site.ts.
import { onTestFinished, vi } from "vitest";
import queue from "../../../routines/queue/index.ts";
import { jobFor, loadConfig } from "../../../src/config/config.ts";
import { openRun } from "../../../src/schedule/open.ts";
import { planRun } from "../../../src/schedule/plan.ts";
import { Home } from "../../../src/store/home.ts";
import { Clock } from "../../../src/testing/clock.ts";
import { play } from "../../../src/testing/play.ts";
import type { Script } from "../../../src/testing/script.ts";
import { readRun } from "../../../src/views/records.ts";
import { summarise } from "../../../src/views/summary.ts";
import { site } from "./site.ts";

export async function siteHere(options: Parameters<typeof site>[0] = {}) {
  const w = await site({ ...options, queue: { poll: "1h", ...options.queue } });
  vi.stubEnv("HOME", w.env.HOME);
  onTestFinished(() => void vi.unstubAllEnvs());

  /** As far as its end, or a proposal that has no reply. */
  function work({ number, events }: ReturnType<typeof w.ready>, replies: Script["replies"] = {}) {
    const config = { ...loadConfig(w.home), secrets: { GITHUB_TOKEN: w.github.token } };
    const context = { home: new Home(w.home), config };
    const job = jobFor(config, config.repos[0], "queue");
    const take = { issue: number, labelling: String(events.find(({ event }) => event === "labeled")?.id) };
    const clock = new Clock(new Date());
    return clock.during(async () => {
      const plan = planRun(config, { ...job, options: { ...job.options, take } }, queue, new Date());
      const run = openRun(context, plan, { trigger: "hand", owner: "owner" });
      await play({ context, clock, run, routine: queue }, { replies });
      const summary = summarise(readRun(run));
      const asked = summary.proposals.filter(({ decision }) => decision?.via !== "policy");
      return { ...summary, asked, story: asked.map(({ effect, status }) => `${effect.kind} ${status}`) };
    });
  }

  /** Acts before each look at a pull request's checks, with its head and the count of looks at that head. */
  function onLook(act: (pull: (typeof w.remote.pulls)[number], looks: number) => unknown) {
    const looks = new Map<string, number>();
    return w.github.before(({ route }) => {
      const pull = w.remote.pulls.find(({ headSha }) => route.endsWith(`${headSha}/check-runs`));
      if (!pull) return undefined;
      looks.set(pull.headSha, (looks.get(pull.headSha) ?? 0) + 1);
      return act(pull, looks.get(pull.headSha) ?? 0);
    });
  }

  return { ...w, work, onLook };
}

/** A reply that is given once something else has happened. */
export const after =
  (act: () => unknown, reply = "approve" as const) =>
  async () => {
    await act();
    return reply;
  };
