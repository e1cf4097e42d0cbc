import { isAbsolute, join, resolve } from "node:path";
import { readSecretsFile, SECRET_NAMES } from "../config/secrets.ts";
import type { ServiceSpec, Warning } from "./types.ts";

const PROXIES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name.toUpperCase(), name]);
const CERTIFICATES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "GIT_SSL_CAINFO",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
];
/** Without these, a night would ask the public registry about private packages. */
const REGISTRIES = ["npm_config_registry", "npm_config_userconfig", "YARN_NPM_REGISTRY_SERVER"].flatMap((name) => [
  name,
  name.toUpperCase(),
]);
const ADDRESSES = [...new Set([...PROXIES, ...REGISTRIES])];
const SYSTEM_PATH = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/** What `npm run` and `npx` add for one command. */
const TRANSIENT = /\/(node_modules\/\.bin|node-gyp-bin)\/?$/;

/** The part of the installing shell's environment that the service needs, and that is no secret. */
export function carriedEnv(env: NodeJS.ProcessEnv): Record<string, string> {
  const folders = (env.PATH ?? "").split(":").filter((folder) => isAbsolute(folder) && !TRANSIENT.test(folder));
  const carried: Record<string, string> = { PATH: [...new Set([...folders, ...SYSTEM_PATH])].join(":") };
  for (const name of [...ADDRESSES, ...CERTIFICATES]) {
    const value = env[name];
    if (value && !holdsLogin(name, value)) carried[name] = value;
  }
  return carried;
}

/** What a job gets from the login itself. */
export function loginEnv(more: string[] = []): Record<string, string> {
  const names = ["HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", ...more];
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

/** What works in the installing shell and will not reach the service. */
export function leftBehind({ env, home }: ServiceSpec): Warning[] {
  const secretsFile = join(resolve(home), "secrets.env");
  const saved = readSecretsFile(secretsFile);
  return [
    ...ADDRESSES.filter((name) => holdsLogin(name, env[name] ?? "")).map((name) => ({
      message: `${name} holds a login, so it was not written down: the service runs without it.`,
      remedy: PROXIES.includes(name)
        ? "Use a proxy that needs no login, such as a local relay, and run `sereno install`."
        : "Name the registry and its login in ~/.npmrc.",
    })),
    ...SECRET_NAMES.filter((name) => env[name] && !saved.get(name)?.value).map((name) => ({
      message: `${name} is set only in this shell.`,
      remedy: `Add it to ${secretsFile} for the service to have it.`,
    })),
  ];
}

function holdsLogin(name: string, value: string): boolean {
  return ADDRESSES.includes(name) && value.includes("@");
}
