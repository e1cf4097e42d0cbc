// Where init keeps tokens: in secrets.env, or in the Keychain with a line in secrets.env that points there.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../../base/files.ts";
import { shellWord } from "../../base/text.ts";
import { addToKeychain, keychainAccount, readKeychain, removeFromKeychain } from "../../config/keychain.ts";
import { readSecretsFile, type SecretName } from "../../config/secrets.ts";
import { writeOwnFile } from "./config-file.ts";
import type { Setup } from "./setup.ts";

/** One that the Keychain will not give up counts as absent, so that init can replace it. */
export function savedSecret(setup: Setup, name: SecretName): string | undefined {
  const written = readSecretsFile(pathOf(setup)).get(name)?.value || undefined;
  const account = written && keychainAccount(written);
  try {
    return account ? readKeychain(account) : written;
  } catch {
    return undefined;
  }
}

/** Takes it out of the environment, where it would come before the one that init settles on and the service will use. */
export function takeFromShell(name: SecretName): string | undefined {
  const given = process.env[name]?.trim();
  delete process.env[name];
  return given;
}

export function saveSecret(setup: Setup, name: SecretName, token: string): void {
  const path = pathOf(setup);
  const line = readSecretsFile(path).get(name)?.value;
  const account = line && keychainAccount(line);
  const now = line ? (account ? "keychain" : "file") : undefined;
  const place = setup.flags.secrets ?? now ?? (process.platform === "darwin" ? "keychain" : "file");
  if (place === now && savedSecret(setup, name) === token) {
    chmodSync(path, 0o600);
    return;
  }

  const value = place === "keychain" ? addToKeychain(name, token) : token;
  const isOld = new RegExp(`^\\s*(export\\s+)?${name}\\s*[=:]`);
  const others = (readTextFile(path) ?? "").split(/\r\n?|\n/).filter((text) => !isOld.test(text));
  const text = `${others.join("\n").trimEnd()}\n${name}=${shellWord(value)}\n`.trimStart();
  writeOwnFile(setup.home, path, text, 0o600);
  if (account) removeFromKeychain(name, account);
}

function pathOf({ home }: Setup): string {
  return join(home.path, "secrets.env");
}
