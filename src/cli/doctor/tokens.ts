import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { Problem } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import { type Audience, audienceOf, missingBotToken, usesSlack } from "../../config/audience.ts";
import type { Config } from "../../config/config.ts";
import type { Repo } from "../../config/schema.ts";
import { checkGitHubToken } from "../../github/token.ts";
import { call } from "../../notify/slack/client.ts";
import { checkAppToken, checkBotToken } from "../../service/slack-app.ts";
import type { Context } from "../../store/home.ts";
import { failed, type Probe, skipped, type Verdict, warning } from "./finding.ts";

export async function examineTokens({ home, config }: Context, repos: Repo[], probe: Probe): Promise<void> {
  const file = join(home.path, "secrets.env");
  if ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o077)
    await probe("secrets", () => failed(`Other users can read ${file}.`, `Run \`chmod 600 ${shellWord(file)}\`.`));

  await probe("GitHub token", async () => {
    const token = config.secrets.GITHUB_TOKEN;
    if (!token) return skipped("None, so an approved change becomes a local branch.");
    const { login, scopes } = await checkGitHubToken(config.github.apiUrl, token);
    return `${login}, ${scopes ? `with ${scopes.join(", ")}` : "fine-grained: GitHub does not list its permissions"}`;
  });

  if (!usesSlack(config)) return void (await probe("Slack", () => skipped("Not set up. `sereno init` does that.")));
  const works = await probe("Slack bot token", async () => {
    const token = config.secrets.SLACK_BOT_TOKEN;
    if (!token) throw missingBotToken(config);
    return `In ${await checkBotToken(config, token)}, with every scope`;
  });
  await probe("Slack app token", async () => {
    const token = config.secrets.SLACK_APP_TOKEN;
    if (!token) return warning("None, so messages have no buttons. Replies still work.", "Run `sereno init`.");
    await checkAppToken(config, token);
    return "Can open a socket";
  });
  const audiences = [undefined, ...repos].flatMap((repo) => audienceOf(config, repo) ?? []);
  for (const audience of new Map(audiences.map((one) => [JSON.stringify(one), one])).values())
    await probe("Slack channel", () => (works ? tryChannel(config, audience) : skipped("It needs the bot token.")));
}

/** Only a post proves that one can be made. This one is seen by the approver alone, and is not kept. */
async function tryChannel(config: Config, { to, approvers }: Audience): Promise<string | Verdict> {
  const direct = z.object({ channel: z.object({ id: z.string() }) });
  const channel = /^[UW]/.test(to) ? (await call(config, "conversations.open", { users: to }, direct)).channel.id : to;
  await call(config, "conversations.history", { channel, limit: 1 }, z.object({}));
  const text = "sereno doctor can post here. Only you see this.";
  for (const user of channel === to ? approvers : [to]) {
    try {
      await call(config, "chat.postEphemeral", { channel, user, text }, z.object({}));
    } catch (error) {
      if (!(error instanceof Problem && error.code?.startsWith("slack-user_not"))) throw error;
      return failed(`The approver ${user} is not in ${to}.`, "Invite them, or correct `approvers` in sereno.yaml.");
    }
  }
  return `Can post and read replies in ${channel === to ? to : `a direct message to ${to}`}`;
}
