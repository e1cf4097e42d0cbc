// Making the Slack app, and seeing that its tokens are the right ones.
import * as z from "zod";
import { Problem } from "../base/problem.ts";
import type { Config } from "../config/config.ts";
import { call } from "../notify/slack/client.ts";
import { slackManifest } from "./slack-manifest.ts";

export const CREATE_APP_URL = `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(slackManifest))}`;

const identity = z.object({ team: z.string(), response_metadata: z.object({ scopes: z.array(z.string()) }) });

/** Gives the workspace's name. */
export async function checkBotToken(config: Config, token: string): Promise<string> {
  const { team, response_metadata } = await call(withToken(config, token), "auth.test", {}, identity);
  const missing = slackManifest.oauth_config.scopes.bot.filter((scope) => !response_metadata.scopes.includes(scope));
  if (missing.length === 0) return team;
  throw new Problem(
    `SLACK_BOT_TOKEN lacks ${missing.join(", ")}.`,
    "Add that to the app's bot token scopes, under OAuth & Permissions, and install the app again.",
  );
}

/** It only asks for a socket's address, so it takes no click from a running `serve`. */
export async function checkAppToken(config: Config, token: string): Promise<void> {
  await call(withToken(config, token), "apps.connections.open", {}, z.object({ url: z.string() })).catch((error) => {
    if (!(error instanceof Problem) || error.code !== "slack-missing_scope") throw error;
    throw new Problem(
      "SLACK_APP_TOKEN lacks connections:write.",
      "Make an app-level token with that scope, under the app's Basic Information.",
    );
  });
}

function withToken(config: Config, token: string): Config {
  return { ...config, secrets: { SLACK_BOT_TOKEN: token } };
}
