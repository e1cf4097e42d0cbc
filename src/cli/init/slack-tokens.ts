import { BadInput, Outage } from "../../base/problem.ts";
import type { Config } from "../../config/config.ts";
import { checkedSecret, type Secrets } from "../../config/secrets.ts";
import { CREATE_APP_URL, checkAppToken, checkBotToken } from "../../service/slack-app.ts";
import { savedSecret, saveSecret, takeFromShell } from "./secrets-file.ts";
import type { Setup } from "./setup.ts";

const TOKENS = {
  SLACK_BOT_TOKEN: {
    check: checkBotToken,
    where: "Under Install App, install it to the workspace. Paste the Bot User OAuth Token (xoxb-)",
  },
  SLACK_APP_TOKEN: {
    check: checkAppToken,
    where: "Under Basic Information, generate an app-level token with connections:write. Paste it (xapp-)",
  },
};

/** Each is saved as soon as Slack has taken it. With `afresh`, the ones at hand are passed over. */
export async function slackTokens(setup: Setup, config: Config, afresh: boolean): Promise<Secrets> {
  const { flags, talk } = setup;
  const tokens: Secrets = {};
  for (const name of ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"] as const) {
    const keep = async (token: string, origin: string): Promise<void> => {
      if (!token) throw new BadInput("Nothing was pasted.", "To go on without Slack, press Ctrl-C and add --no-slack.");
      await TOKENS[name].check(config, checkedSecret(name, token, origin));
      saveSecret(setup, name, token);
      tokens[name] = token;
    };
    const given = takeFromShell(name);
    const atHand = afresh ? undefined : await tokenAtHand(setup, name, given);
    if (atHand) {
      await keep(atHand, "The environment").catch((error: unknown) => {
        if (!talk.canAsk || error instanceof Outage) throw error;
        talk.warnOf(error);
      });
    }
    if (tokens[name]) continue;
    if (talk.canAsk) {
      if (name === "SLACK_BOT_TOKEN" && !atHand) await openCreatePage(setup);
      await talk.untilItWorks(async () => keep(await talk.secret(TOKENS[name].where), "What you pasted"));
    } else if (name === "SLACK_BOT_TOKEN" || flags.test) {
      throw new BadInput(
        `Slack needs ${name}, and it is not in the environment.`,
        `Set it, or leave out --yes to be led through. This page makes the app:\n${CREATE_APP_URL}`,
      );
    }
  }
  return tokens;
}

/** The shell's token may be that of another app, which the owner is working on. */
async function tokenAtHand(
  setup: Setup,
  name: keyof typeof TOKENS,
  given: string | undefined,
): Promise<string | undefined> {
  const saved = savedSecret(setup, name);
  if (!given || !saved || given === saved || !setup.talk.canAsk) return given || saved;
  return (await setup.talk.confirm(`Replace the saved ${name} with this shell's?`, false)) ? given : saved;
}

async function openCreatePage({ talk }: Setup): Promise<void> {
  talk.tell(
    "Slack's page for a new app is opening, already filled in.\nChoose your workspace, then Next and Create. If no page opens, use:",
  );
  // Outside the prompts' frame, so that it can be copied whole.
  console.log(CREATE_APP_URL);
  const { default: open } = await import("open");
  await open(CREATE_APP_URL).then(
    (opener) => opener.on("error", () => {}),
    () => {},
  );
}
