// secrets.env says `NAME=keychain:ACCOUNT` for a token that the macOS Keychain holds.
import { Problem } from "../base/problem.ts";

const SERVICE = "sereno";
const PREFIX = "keychain:";
const ABSENT = 44;
/** A locked keychain may show a dialog that nobody is there to answer. */
const TIMEOUT_MS = 20_000;
const UNLOCK = "Unlock it with `security unlock-keychain`, or keep the tokens in a file: `sereno init --secrets file`.";

/** A new token gets a new account, so what was once read stays right. */
const known = new Map<string, string>();

export function keychainAccount(value: string): string | undefined {
  return value.startsWith(PREFIX) ? value.slice(PREFIX.length) : undefined;
}

export function readKeychain(account: string): string {
  const remembered = known.get(account);
  if (remembered) return remembered;
  const { status, said } = security(["find-generic-password", "-s", SERVICE, "-a", account, "-w"]);
  if (status === ABSENT)
    throw new Problem(`The Keychain has no item ${account}.`, "Run `sereno init` to store the token again.", {
      code: "keychain",
    });
  if (status !== 0) throw new Problem(`The Keychain cannot be read: ${said}`, UNLOCK, { code: "keychain" });
  known.set(account, said);
  return said;
}

/** Gives the value for secrets.env. The token goes by standard input, since anyone can read a command's arguments. */
export function addToKeychain(name: string, token: string): string {
  const account = `${name}-${crypto.randomUUID().slice(0, 8)}`;
  const { said } = security(["-i"], `add-generic-password -s ${SERVICE} -a ${account} -w ${JSON.stringify(token)}\n`);
  // `security -i` exits 0 whatever became of its commands.
  if (security(["find-generic-password", "-s", SERVICE, "-a", account, "-w"]).said !== token)
    throw new Problem(`The Keychain did not keep ${name}. ${said}`.trim(), UNLOCK, { code: "keychain" });
  return PREFIX + account;
}

/** Only an item that `addToKeychain` made. One that cannot be deleted does no harm. */
export function removeFromKeychain(name: string, account: string): void {
  if (account.startsWith(`${name}-`)) security(["delete-generic-password", "-s", SERVICE, "-a", account]);
}

function security(args: string[], input = ""): { status: number | null; said: string } {
  // Loaded here, since a command that only looks never gets this far.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout, stderr, error } = spawnSync("security", args, {
    input,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  return { status, said: (error?.message ?? (status === 0 ? stdout : stderr)).trim() };
}
