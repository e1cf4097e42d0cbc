// Where a model is reached, and with what. The agent itself never sees any of this.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { readTextFile } from "../base/files.ts";
import { jsonIn } from "../base/lenient.ts";
import { BadInput } from "../base/problem.ts";
import { registerSecret } from "../base/scrub.ts";
import { expandPath } from "../config/repo.ts";
import { runnerPath } from "../workspace/environment.ts";
import { realPath } from "../workspace/paths.ts";
import type { Setup } from "./driver.ts";

export interface Login {
  kind: "subscription" | "key";
  url: string;
  headers: Record<string, string>;
  remedy: string;
}

const CLAUDE_REMEDY =
  "Put CLAUDE_CODE_OAUTH_TOKEN (from `claude setup-token`) or ANTHROPIC_API_KEY in secrets.env, then run `sereno resume`.";
const CODEX_REMEDY = "Run `codex login`, or put OPENAI_API_KEY in secrets.env. Then run `sereno resume`.";

const claudeFile = z.object({ claudeAiOauth: z.object({ accessToken: z.string(), expiresAt: z.number().nullish() }) });
const codexFile = z.object({
  OPENAI_API_KEY: z.string().nullish(),
  tokens: z.object({ access_token: z.string(), account_id: z.string().nullish() }).nullish(),
});

export function loginProblem(message: string, remedy: string): BadInput {
  return new BadInput(message, remedy, { code: "agent-login" });
}

/** A key in secrets.env is meant for sereno. One that is merely in the environment must not start a bill. */
function wantsKey({ settings, secrets }: Setup, name: "ANTHROPIC_API_KEY" | "OPENAI_API_KEY"): boolean {
  return settings.login ? settings.login === "key" : name in secrets && !process.env[name];
}

export function claudeLogin(setup: Setup): Login {
  const { settings, secrets } = setup;
  const common = { url: settings.apiUrl ?? "https://api.anthropic.com", remedy: CLAUDE_REMEDY };
  if (!wantsKey(setup, "ANTHROPIC_API_KEY")) {
    const saved = secrets.CLAUDE_CODE_OAUTH_TOKEN
      ? { accessToken: secrets.CLAUDE_CODE_OAUTH_TOKEN, expiresAt: undefined }
      : readSaved(setup, claudeFile, process.env.CLAUDE_CONFIG_DIR, ".claude", ".credentials.json")?.claudeAiOauth;
    // Renewing it here would sign the owner's own Claude Code out.
    if ((saved?.expiresAt ?? Infinity) < Date.now())
      throw loginProblem("Claude Code's saved login has expired, and only Claude Code may renew it.", CLAUDE_REMEDY);
    if (saved) return { ...common, kind: "subscription", headers: bearer(saved.accessToken) };
  }
  const key = settings.login !== "subscription" && secrets.ANTHROPIC_API_KEY;
  if (key) return { ...common, kind: "key", headers: { "x-api-key": key } };
  throw noLogin(setup, "Claude Code", CLAUDE_REMEDY);
}

export function codexLogin(setup: Setup): Login {
  const { settings, secrets } = setup;
  const saved = readSaved(setup, codexFile, process.env.CODEX_HOME, ".codex", "auth.json");
  if (saved?.tokens && !wantsKey(setup, "OPENAI_API_KEY")) {
    const { access_token: token, account_id: account } = saved.tokens;
    const headers = { ...bearer(token), ...(account && { "chatgpt-account-id": account }) };
    const url = settings.apiUrl ?? "https://chatgpt.com/backend-api/codex";
    return { kind: "subscription", url, headers, remedy: CODEX_REMEDY };
  }
  const key = settings.login !== "subscription" && (secrets.OPENAI_API_KEY ?? saved?.OPENAI_API_KEY);
  if (!key) throw noLogin(setup, "Codex", CODEX_REMEDY);
  const url = settings.apiUrl ?? "https://api.openai.com/v1";
  return { kind: "key", url, headers: bearer(key), remedy: CODEX_REMEDY };
}

/** A login saved for the maker goes to another address only if the owner says which kind to send. */
function isWithheld({ settings }: Setup): boolean {
  return settings.apiUrl !== undefined && settings.login === undefined;
}

function noLogin(setup: Setup, agent: string, remedy: string): BadInput {
  const why = isWithheld(setup) ? " A saved one is sent to `agent.apiUrl` only if `agent.login` is set." : "";
  return loginProblem(`${agent} has no login.${why}`, remedy);
}

function readSaved<T>(
  setup: Setup,
  schema: z.ZodType<T>,
  folder: string | undefined,
  usual: string,
  file: string,
): T | undefined {
  if (isWithheld(setup)) return undefined;
  return schema.safeParse(jsonIn(readTextFile(join(folder || join(homedir(), usual), file)) ?? "")).data;
}

function bearer(token: string): Record<string, string> {
  registerSecret(token);
  return { authorization: `Bearer ${token}` };
}

/** The agent's program, and what the sandbox must open for it to run. */
export function findProgram({ settings, home }: Setup, name: string, npm: string): { file: string; read: string[] } {
  const places = settings.path ? [expandPath(settings.path, home)] : runnerPath([]).map((bin) => join(bin, name));
  const found = places.find(existsSync);
  if (!found) {
    throw new BadInput(
      settings.path ? `agent.path names ${places[0]}, which does not exist.` : `${name} is not on the PATH.`,
      `Install it with \`npm install -g ${npm}\`, or set \`agent: { path }\` in sereno.yaml.`,
      { code: "agent-missing" },
    );
  }
  const file = realPath(found);
  return { file, read: [/^.*\/node_modules(?=\/)/.exec(file)?.[0] ?? file] };
}
