import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { readTextFile } from "../../base/files.ts";
import { registerSecret } from "../../base/scrub.ts";
import { DAY } from "../../base/time.ts";
import { expandPath } from "../../config/repo.ts";
import type { Layout } from "./layout.ts";
import { type Layer, PUBLIC_REGISTRY, readLayers } from "./npmrc.ts";
import { resolveSettings, withoutScheme } from "./settings.ts";
import type { LockedPackage, Registry } from "./types.ts";

const PUBLIC_HOST = new URL(PUBLIC_REGISTRY).host;

/** Everything about reaching a project's registries. */
export interface Connection {
  /** By scope; the default's key is empty. */
  registries: Map<string, Registry>;
  /** The longest address comes first. */
  logins: Login[];
  /** The remaining settings, in .npmrc's words. */
  other: Record<string, string>;
  layers: Layer[];
  minimumAgeMs: number | undefined;
  registryFor(name: string): Registry;
  /** The hosts that the lockfile downloads from. */
  lockedHosts(): Promise<string[]>;
}

export interface Login {
  /** `//host/path/` */
  address: string;
  scheme: "Bearer" | "Basic";
  secret: string;
  /** The variable that carries the secret into a download. It is random, so that no settings file can name it. */
  variable: string;
}

export async function readConnection(layout: Layout): Promise<Connection> {
  const layers = await readLayers(layout);
  const { registries: urls, credentials, other } = resolveSettings(layers);
  const logins = [...credentials]
    .sort(([a], [b]) => b.length - a.length)
    .flatMap(([address, fields]) => toLogin(address, fields));
  const describe = (url: string): Registry => {
    const login = loginFor(logins, url);
    return {
      url,
      isPublic: url === PUBLIC_REGISTRY,
      authorization: login && `${login.scheme} ${login.secret}`,
      proxy: proxyFor(new URL(url), other),
      ca: url.startsWith("https:") ? certificates(other, layout) : undefined,
      insecure: other["strict-ssl"] === "false",
    };
  };
  const registries = new Map([...urls].map(([scope, url]) => [scope, describe(url)]));
  const fallback = registries.get("") ?? describe(PUBLIC_REGISTRY);
  const days = Number(other["min-release-age"]) || Number(other["minimum-release-age"]) / (24 * 60);
  return {
    registries,
    logins,
    other,
    layers,
    lockedHosts: () => lockedHosts(layout),
    minimumAgeMs: days > 0 ? days * DAY : undefined,
    registryFor: (name) => (name.startsWith("@") && registries.get(name.split("/")[0] ?? "")) || fallback,
  };
}

/** `registryFor`, marking the packages that look private because the lockfile has them from a host of their own. */
export function withLockedHosts({ registryFor }: Connection, locked: LockedPackage[]): Connection["registryFor"] {
  const hosts = new Map<string, string>();
  for (const { name, address } of locked) {
    const [, host] = /^https?:\/\/(?:[^/]*@)?([^/]+)/.exec(address ?? "") ?? [];
    if (host && host !== PUBLIC_HOST && !host.endsWith(".yarnpkg.com")) hosts.set(name, host);
  }
  return (name) => {
    const [registry, lockedFrom] = [registryFor(name), hosts.get(name)];
    return registry.isPublic && lockedFrom ? { ...registry, lockedFrom } : registry;
  };
}

export function loginFor(logins: Login[], url: string): Login | undefined {
  return logins.find(({ address }) => withoutScheme(url).startsWith(address));
}

/** The registries' hosts, and the way to them. */
export function routes({ registries }: Connection): { hosts: string[]; proxy: string | undefined; noProxy: string[] } {
  const all = [...registries.values()];
  return {
    hosts: [...new Set(all.map(({ url }) => new URL(url).host))],
    proxy: all.find(({ proxy }) => proxy)?.proxy,
    noProxy: all.flatMap(({ url, proxy }) => (proxy ? [] : [new URL(url).hostname])),
  };
}

function toLogin(address: string, fields: Record<string, string>): Login[] {
  const { _authToken: token, _auth: auth, username, _password: password } = fields;
  const pair = username && password ? `${username}:${Buffer.from(password, "base64")}` : undefined;
  // Yarn and Bun also take `user:password` as it is.
  const basic = auth ?? pair;
  const secret = token ?? (basic?.includes(":") ? Buffer.from(basic).toString("base64") : basic);
  if (!secret) return [];
  registerSecret(secret);
  const variable = `LOGIN_${randomBytes(12).toString("hex")}`;
  return [{ address, scheme: token ? "Bearer" : "Basic", secret, variable }];
}

function proxyFor({ protocol, hostname }: URL, other: Record<string, string>): string | undefined {
  const variable = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()];
  const exceptions = (other.noproxy ?? other["no-proxy"] ?? variable("no_proxy") ?? "").split(/[\s,]+/);
  const isDirect = exceptions.some((name) => name === "*" || `.${hostname}`.endsWith(`.${name.replace(/^\*?\./, "")}`));
  const inherited = variable("https_proxy") ?? (protocol === "http:" ? variable("http_proxy") : undefined);
  const proxy = [other["https-proxy"], other.proxy, inherited].find((url) => url && url !== "null");
  if (isDirect || !proxy || proxy === "false") return undefined;
  const url = proxy.includes("://") ? proxy : `http://${proxy}`;
  if (URL.canParse(url)) registerSecret(new URL(url).password);
  return url;
}

/** Only certificates are taken from the file, so a repository cannot use `cafile` to read another. */
function certificates({ ca, cafile }: Record<string, string>, layout: Layout): string[] | undefined {
  const folder = resolve(layout.repo.source, layout.repo.folder ?? "");
  const text = cafile ? readTextFile(expandPath(cafile, folder)) : ca;
  return text?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? undefined;
}

const LOCKED_ADDRESS =
  /(?:resolved|resolution|tarball|repo|\[)"?:? ?"?(?:[^\s"]*@|[^\s"]*", ")?(?:git\+)?https?:\/\/([\w.-]+(?::\d+)?)\//g;

async function lockedHosts(layout: Layout): Promise<string[]> {
  const text = (layout.lockfile && (await layout.text(layout.lockfile))) ?? "";
  const hosts = new Set([...text.matchAll(LOCKED_ADDRESS)].flatMap(([, host]) => host ?? []));
  if (/git@github\.com|@github:/.test(text) || hosts.has("github.com")) hosts.add("codeload.github.com");
  // GitHub's package registry redirects each download.
  if ([...hosts].some((host) => host.endsWith(".pkg.github.com"))) hosts.add("*.githubusercontent.com");
  return [...hosts];
}
