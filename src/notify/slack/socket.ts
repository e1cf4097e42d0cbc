import { setTimeout as sleep } from "node:timers/promises";
import { App, type RespondFn, SocketModeReceiver } from "@slack/bolt";
import * as z from "zod";
import { asProblem, Outage, type Problem } from "../../base/problem.ts";
import { MINUTE, timestamp } from "../../base/time.ts";
import type { Config } from "../../config/config.ts";
import type { Press } from "../../store/records/home.ts";
import type { Decision } from "../../store/records/proposal.ts";
import { safe } from "../../views/plain.ts";
import { escapeText } from "../../views/slack.ts";
import { callOnce, clientOptions, silentLogger, slackProblem } from "./client.ts";
import { dialog, NOTE, type Target, THROUGH, target } from "./controls.ts";
import { TRIAL_ACTION } from "./trial.ts";

const HELLO_MS = 20_000;

/** Clicks come back as data. A handler that throws a Problem has it shown to the person who clicked. */
export interface Listener {
  decide(about: Target, decision: Decision): Promise<void>;
  /** What the dialog asks. */
  promptFor(about: Target): string;
  /** The button of a test message. */
  pressed(press: Press): void;
  connected(): void;
  failed(problem: Problem): void;
}

const targetJson = z
  .string()
  .transform((text): unknown => JSON.parse(text))
  .pipe(target);
const user = z.object({ id: z.string(), username: z.string().optional() });
const click = z.object({
  user,
  trigger_id: z.string().optional(),
  actions: z.tuple([
    z.object({ action_id: z.enum(["approve", THROUGH, "reject", "revise", "answer"]), value: targetJson }),
  ]),
});
const trial = z.object({
  user,
  actions: z.tuple([z.object({ action_id: z.literal(TRIAL_ACTION), value: z.string() })]),
});
const submission = z.object({
  user,
  view: z.object({
    callback_id: z.enum(["revise", "answer"]),
    private_metadata: targetJson,
    state: z.object({ values: z.record(z.string(), z.record(z.string(), z.object({ value: z.string().nullish() }))) }),
  }),
});

/** Holds the socket until `signal`, connecting again whenever it drops. */
export async function listen(currentConfig: () => Config, listener: Listener, signal: AbortSignal): Promise<void> {
  for (let failures = 0; !signal.aborted; ) {
    try {
      await holdConnection(currentConfig(), listener, signal, () => {
        failures = 0;
        listener.connected();
      });
    } catch (error) {
      listener.failed(error instanceof Outage ? error : slackProblem(error));
      failures += 1;
    }
    await sleep(Math.min(MINUTE, 250 * 2 ** failures), undefined, { signal }).catch(() => {});
  }
}

async function holdConnection(
  config: Config,
  listener: Listener,
  signal: AbortSignal,
  onHello: () => void,
): Promise<void> {
  // Bolt's own reconnecting turns a refusal into an unhandled rejection, so it is off.
  const receiver = new SocketModeReceiver({
    appToken: config.secrets.SLACK_APP_TOKEN ?? "",
    autoReconnectEnabled: false,
    logger: silentLogger,
    installerOptions: { clientOptions: clientOptions(config) },
  });
  // With these two ids, Bolt makes no call of its own. They only serve to filter events, and there are none.
  const identity = { botId: "B", botUserId: "U" };
  const app = new App({
    receiver,
    token: config.secrets.SLACK_BOT_TOKEN ?? "",
    ...identity,
    logger: silentLogger,
    clientOptions: clientOptions(config),
  });
  app.action(/./, async ({ ack, body, respond }) => {
    await ack();
    await onClick(config, listener, body, respond);
  });
  app.view(/./, async ({ ack, body }) => {
    const refusal = await onSubmit(listener, body).then(() => undefined, explain);
    await (refusal ? ack({ response_action: "errors", errors: { [NOTE]: refusal } }) : ack());
  });
  app.error(async (error) => listener.failed(asProblem(error)));

  const over = new AbortController();
  const dropped = new Promise<void>((resolve) => {
    receiver.client.once("disconnected", resolve);
    signal.addEventListener("abort", () => resolve(), { signal: over.signal });
  });
  const noHello = async (): Promise<never> => {
    await Promise.race([dropped, sleep(HELLO_MS, undefined, { signal: over.signal })]);
    throw new Outage("Slack's socket did not open.", { code: "slack-down" });
  };
  try {
    await Promise.race([app.start(), noHello()]);
    onHello();
    await dropped;
  } finally {
    over.abort();
    await app.stop().catch(() => {});
  }
}

async function onClick(config: Config, listener: Listener, body: unknown, respond: RespondFn): Promise<void> {
  const test = trial.safeParse(body).data;
  if (test) return listener.pressed({ key: test.actions[0].value, by: test.user.id, name: test.user.username });
  const { user, trigger_id, actions } = click.parse(body);
  const [{ action_id: verdict, value: about }] = actions;
  try {
    if (verdict === THROUGH)
      return await listener.decide(about, { ...decisionBy(user, "approve", about), through: true });
    if (verdict === "approve" || verdict === "reject")
      return await listener.decide(about, decisionBy(user, verdict, about));
    await callOnce(
      config,
      "views.open",
      { trigger_id, view: dialog(verdict, about, listener.promptFor(about)) },
      z.object({}),
    );
  } catch (error) {
    await respond({ response_type: "ephemeral", replace_original: false, text: explain(error) });
  }
}

async function onSubmit(listener: Listener, body: unknown): Promise<void> {
  const { user, view } = submission.parse(body);
  const note = view.state.values[NOTE]?.[NOTE]?.value?.trim();
  await listener.decide(view.private_metadata, { ...decisionBy(user, view.callback_id, view.private_metadata), note });
}

function decisionBy(
  { id, username }: z.infer<typeof user>,
  verdict: Decision["verdict"],
  { digest }: Target,
): Decision {
  return { verdict, by: id, name: username, via: "slack", at: timestamp(), digest };
}

function explain(error: unknown): string {
  const { message, remedy } = asProblem(error);
  return escapeText(safe(`${message} ${remedy}`));
}
