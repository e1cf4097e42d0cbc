import { Cron } from "croner";
import { Refused, recordDecision } from "../approval/decide.ts";
import { asProblem, Outage } from "../base/problem.ts";
import { MINUTE } from "../base/time.ts";
import { usesSlack } from "../config/audience.ts";
import { raise } from "../notify/alerts.ts";
import type { Target } from "../notify/slack/controls.ts";
import type { Listener } from "../notify/slack/socket.ts";
import type { Context } from "../store/home.ts";
import { isQuestion } from "../store/records/proposal.ts";
import type { RunStore } from "../store/run.ts";
import { hearReplies } from "./answers.ts";
import type { Loop } from "./loop.ts";
import { every, pacedReading } from "./pace.ts";
import { beat, noteTick, tellWithoutState } from "./pulse.ts";

/** A slot falls on a whole minute, and so does one of these. */
const PASSES = "*/2 * * * * *";
const BEAT_MS = 5 * MINUTE;
const PRESSES_KEPT = 20;

export interface ServeOptions {
  /** The config as it is now. */
  reload(): Context;
  log(text: string): void;
  onProblem(error: unknown): void;
}

/** Passes for ever, and holds the Slack socket whenever the config has one. */
export async function serve(loop: Loop, options: ServeOptions): Promise<void> {
  const isReadDue = pacedReading(loop.context.home);
  const isBeatDue = every(() => BEAT_MS);
  let socket: { settings: string; end: AbortController } | undefined;

  async function keepSocket({ config }: Context): Promise<void> {
    const settings =
      usesSlack(config) && config.secrets.SLACK_APP_TOKEN ? JSON.stringify([config.secrets, config.slack.apiUrl]) : "";
    if (settings === socket?.settings) return;
    socket?.end.abort();
    socket = { settings, end: new AbortController() };
    if (!settings)
      return options.log("There is no Slack app token, so decisions come by thread reply or from the terminal.");
    const { listen } = await import("../notify/slack/socket.ts");
    listen(() => loop.context.config, listenerOf(loop, options), socket.end.signal).catch(options.onProblem);
  }

  async function pass(): Promise<void> {
    try {
      loop.context = options.reload();
      await keepSocket(loop.context);
      await loop.pass({ readThreads: isReadDue() });
      if (!isBeatDue()) return;
      noteTick(loop.context.home);
      await beat(loop.context);
    } catch (error) {
      options.onProblem(error);
      await tellWithoutState(loop.context.home.path, asProblem(error), loop.context.config);
    }
  }

  await new Cron(PASSES, { protect: true }, pass).trigger();
}

export function listenerOf(loop: Loop, { log, onProblem }: Omit<ServeOptions, "reload">): Listener {
  function runOf({ run: id }: Target): RunStore {
    const run = loop.context.home.run(id);
    if (!run.checkpoint.exists())
      throw new Refused(`This sereno has no run ${id}.`, "Each machine needs a Slack app of its own.");
    return run;
  }

  return {
    async decide(about, decision) {
      const run = runOf(about);
      await hearReplies(loop.context, run);
      recordDecision(loop.context, run, about.name, decision);
      log(`${run.id}: ${decision.verdict} by ${decision.by}`);
      // Not awaited by a dialog, which Slack gives three seconds.
      const advancing = loop.advance(run).catch(onProblem);
      if (decision.verdict !== "approve") return;
      await advancing;
      const { status, reason } = run.proposals.read().find(({ name }) => name === about.name) ?? {};
      if (status === "stale")
        throw new Refused(`This proposal is stale, so nothing was done. ${reason}`, "The next run asks afresh.");
    },
    promptFor(about) {
      const proposal = runOf(about)
        .proposals.read()
        .find(({ name }) => name === about.name);
      return (proposal && isQuestion(proposal) ? proposal.description : proposal?.revise) ?? "";
    },
    pressed: (press) => loop.context.home.presses.replace((kept) => [...kept, press].slice(-PRESSES_KEPT)),
    connected: () => log("Listening for Slack's buttons"),
    failed(problem) {
      onProblem(problem);
      if (!(problem instanceof Outage) && problem.code?.startsWith("slack-"))
        raise(loop.context, "Slack's buttons do not work", problem, `socket:${problem.code}`);
    },
  };
}
