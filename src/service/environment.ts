import { isAbsolute, join, resolve } from "node:path";
import { readTextFile } from "../base/files.ts";
import type { ServiceSpec } from "./types.ts";

const PROXIES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name.toUpperCase(), name]);
const CERTIFICATES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "GIT_SSL_CAINFO",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
];
const SECRETS = ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "GITHUB_TOKEN"];
const SYSTEM_PATH = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/** What `npm run` and `npx` add for one command. */
const TRANSIENT = /\/(node_modules\/\.bin|node-gyp-bin)\/?$/;

/** The part of the installing shell's environment that the service needs, and that is no secret. */
export function carriedEnv(env: NodeJS.ProcessEnv): Record<string, string> {
  const folders = (env.PATH ?? "").split(":").filter((folder) => isAbsolute(folder) && !TRANSIENT.test(folder));
  const carried: Record<string, string> = { PATH: [...new Set([...folders, ...SYSTEM_PATH])].join(":") };
  for (const name of [...PROXIES, ...CERTIFICATES]) {
    const value = env[name];
    if (value && !holdsLogin(name, value)) carried[name] = value;
  }
  return carried;
}

/** What works in the installing shell and will not reach the service. */
export function leftBehind({ env, home }: ServiceSpec): string[] {
  const secretsFile = join(resolve(home), "secrets.env");
  const saved = readTextFile(secretsFile) ?? "";
  const proxies = PROXIES.filter((name) => holdsLogin(name, env[name] ?? ""));
  const secrets = SECRETS.filter((name) => env[name] && !new RegExp(`^\\s*(export\\s+)?${name}\\s*=`, "m").test(saved));
  return [
    ...proxies.map((name) => `${name} holds a login, so it was not written down: the service runs without it.`),
    ...secrets.map((name) => `${name} is set only in this shell. Add it to ${secretsFile} for the service to have it.`),
  ];
}

function holdsLogin(name: string, value: string): boolean {
  return PROXIES.includes(name) && value.includes("@");
}
