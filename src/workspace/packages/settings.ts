import { BadInput } from "../../base/problem.ts";
import { variableOf } from "../../config/secrets.ts";
import { expand, type Layer, PUBLIC_REGISTRY, variablesIn } from "./npmrc.ts";

const OWN_SECRET = /^(SLACK|GITHUB|GH|SERENO|ANTHROPIC|CLAUDE|OPENAI|CODEX|TYPESAFE)_/i;
const GITHUB_TOKEN = /^(GITHUB|GH)_TOKEN$/;
/** These hold a user's own name for a registry token, which sereno has no use for. */
const OTHER_GITHUB_VARIABLE = /^(GITHUB|GH)_(?!(ENTERPRISE_)?TOKEN$)/i;
const GITHUB_PACKAGES_KEY = /^\/\/[a-z]+\.pkg\.github\.com\/[^:@]*:_authToken$/;

const CREDENTIAL = /^(?:(@[^:]+|\/\/.+):)?(_authToken|_auth|_password|username)$/;
const REGISTRY = /^(@[^:]+:)?registry$/;
const ROUTE = /^(proxy|https?-proxy|no-?proxy|ca|cafile|strict-ssl)$/;

/** Whether a key says where packages come from or who asks for them. */
export function isConnectionKey(key: string): boolean {
  return key.startsWith("//") || CREDENTIAL.test(key) || REGISTRY.test(key) || ROUTE.test(key);
}

export interface Settings {
  /** By scope; the default's key is empty. Each ends with a slash. */
  registries: Map<string, string>;
  /** By `//host/path/`, then by field. */
  credentials: Map<string, Record<string, string>>;
  other: Record<string, string>;
}

/** Merges the layers and fills in their variables. The repository's layers never see sereno's own secrets. */
export function resolveSettings(layers: Layer[]): Settings {
  const entries = layers.flatMap((layer) =>
    Object.entries(layer.values).map(([key, value]) => ({ key, value, layer })),
  );
  const visibleTo = (layer: Layer) => (name: string) =>
    layer.trusted || !OWN_SECRET.test(name) || OTHER_GITHUB_VARIABLE.test(name) ? variableOf(name) : undefined;
  const registries = new Map([["", PUBLIC_REGISTRY]]);
  const credentials: Settings["credentials"] = new Map();
  const other: Settings["other"] = {};
  const remember = (address: string, field: string, value: string): void =>
    void credentials.set(address, { ...credentials.get(address), [field]: value });

  let usersRegistry = PUBLIC_REGISTRY;
  for (const { key, value, layer } of entries) {
    const filled = expand(value, visibleTo(layer));
    if (!REGISTRY.test(key)) {
      if (filled !== undefined && !CREDENTIAL.test(key)) other[key] = filled;
      continue;
    }
    const isOverruled = entries.findLast((entry) => entry.key === key)?.layer !== layer;
    if (isOverruled && !URL.canParse(filled ?? "")) continue;
    const url = parseRegistry(filled, value, `${layer.source}: ${key}`);
    const login = decodeURIComponent(`${url.username}:${url.password}`);
    const address = `${url.origin}${url.pathname.replace(/\/?$/, "/")}`;
    if (url.username) remember(withoutScheme(address), "_auth", Buffer.from(login).toString("base64"));
    registries.set(key.replace(/:?registry$/, ""), address);
    if (key === "registry" && layer.trusted) usersRegistry = address;
  }

  // A proxy or certificate of the repository's choosing, or plain http, could show the token to someone else.
  const isRerouted =
    entries.some(({ key, layer }) => !layer.trusted && ROUTE.test(key)) ||
    [...registries.values()].some((url) => /^http:.*\.github\.com\//.test(url));
  for (const { key, value, layer } of entries) {
    const [, owner = "", field] = CREDENTIAL.exec(expand(key, visibleTo(layer)) ?? "") ?? [];
    if (!field) continue;
    const home = owner === "" && layer.trusted ? usersRegistry : (registries.get(owner) ?? registries.get(""));
    const address = owner.startsWith("//") ? owner.replace(/\/?$/, "/") : withoutScheme(home ?? "");
    const isForGitHub = !isRerouted && GITHUB_PACKAGES_KEY.test(`${address}:${field}`);
    const filled = expand(value, (name) =>
      isForGitHub && GITHUB_TOKEN.test(name) ? process.env[name] : visibleTo(layer)(name),
    );
    if (filled) remember(address, field, filled);
  }
  return { registries, credentials, other };
}

export function withoutScheme(url: string): string {
  return url.replace(/^https?:/, "");
}

function parseRegistry(filled: string | undefined, written: string, place: string): URL {
  if (filled === undefined) {
    throw new BadInput(
      `${place} needs ${variablesIn(written).join(" and ")}, which is not set or is one of sereno's own secrets.`,
      "Set the variable in secrets.env, or write the registry's address out.",
    );
  }
  if (/^https?:\/\//.test(filled) && URL.canParse(filled)) return new URL(filled);
  throw new BadInput(`${place} is not an http or https URL.`, "Write the registry's whole address.");
}
