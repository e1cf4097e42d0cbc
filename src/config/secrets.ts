import { join } from "node:path";
import { parse } from "dotenv";
import { readTextFile } from "../base/files.ts";
import { BadInput } from "../base/problem.ts";
import { registerSecret } from "../base/scrub.ts";
import { suggest } from "../base/validate.ts";
import { keychainAccount, readKeychain } from "./keychain.ts";

export const SECRET_NAMES = [
  "SLACK_BOT_TOKEN",
  "SLACK_APP_TOKEN",
  "GITHUB_TOKEN",
  "ANTHROPIC_API_KEY",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "OPENAI_API_KEY",
  "TYPESAFE_API_KEY",
] as const;

export type SecretName = (typeof SECRET_NAMES)[number];
export type Secrets = Partial<Record<SecretName, string>>;

let saved: ReturnType<typeof readSecretsFile> = new Map();

/** A variable that a settings file such as .npmrc names: from the environment, else from the last secrets.env read. */
export function variableOf(name: string): string | undefined {
  return process.env[name] ?? (isSecretName(name) ? undefined : saved.get(name)?.value);
}

/** For a command of the owner's that runs outside the sandbox. */
export function envWithoutSecrets(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSecretName(name)));
}

export function isSecretName(name: string): name is SecretName {
  return SECRET_NAMES.some((own) => own === name);
}

/** The environment wins over secrets.env. No message ever holds a value. */
export function readSecrets(home: string): Secrets {
  saved = readSecretsFile(join(home, "secrets.env"));
  const secrets: Secrets = {};
  for (const name of SECRET_NAMES) {
    const given = process.env[name]?.trim();
    const found = given ? { value: given, place: "The environment" } : saved.get(name);
    if (!found?.value) continue;
    const account = keychainAccount(found.value);
    // Read when it is first used, so that a command that only looks starts no process.
    const get = (): string => checkedSecret(name, readKeychain(account ?? ""), "The Keychain");
    if (account) Object.defineProperty(secrets, name, { enumerable: true, get });
    else secrets[name] = checkedSecret(name, found.value, found.place);
  }
  return secrets;
}

export function checkedSecret(name: SecretName, value: string, place: string): string {
  const fault = faultOf(name, value);
  if (fault) throw new BadInput(`${place}: ${name} ${fault}.`, "Copy the token again.");
  registerSecret(value);
  return value;
}

export function readSecretsFile(path: string): Map<string, { value: string; place: string }> {
  const found = new Map<string, { value: string; place: string }>();
  // A line at a time, because dotenv skips in silence what it cannot read.
  for (const [index, line] of (readTextFile(path) ?? "").split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const place = `${path}:${index + 1}`;
    const [name, value] = Object.entries(parse(line))[0] ?? [];
    if (name === undefined || value === undefined)
      throw new BadInput(`${place}: this line is not NAME=value.`, "Correct it, or start it with #.");
    const nearMiss = isSecretName(name) ? "" : suggest(name.toUpperCase(), SECRET_NAMES);
    if (nearMiss)
      throw new BadInput(`${place}: ${name} is not a secret that sereno reads.${nearMiss}`, "Correct the name.");
    const earlier = found.get(name);
    if (earlier?.value && earlier.value !== value)
      throw new BadInput(`${place}: ${name} has another value at ${earlier.place}.`, "Keep one of the two lines.");
    found.set(name, { value: value.trim(), place });
  }
  return found;
}

function faultOf(name: SecretName, value: string): string | undefined {
  if (/[^\x21-\x7e]|["']/.test(value)) return "holds a space, a quote or another character that no token has";
  if (name === "SLACK_BOT_TOKEN" && value.startsWith("xapp-"))
    return "is an app token; the bot token starts with xoxb-";
  if (name === "SLACK_APP_TOKEN" && value.startsWith("xox"))
    return "is a bot or user token; the app token starts with xapp-";
  return undefined;
}
